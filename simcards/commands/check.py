"""`check` tells whether a policy moves legally and forgets each game, and how fast it is."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from simcards.commands import options as o
from simcards.commands.entries import Disqualified, enter, reason_blocks, with_replay
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import Count
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, FailureSummary, Status
from simcards.players.loading import PolicyLike, is_folder, read_entrants
from simcards.players.pool import Pool
from simcards.players.remote import check_memories, luck_in_words
from simcards.players.weights import mention_untrained
from simcards.report.blocks import Block, TextTable
from simcards.report.findings import Findings
from simcards.report.result import Result
from simcards.report.rows import SetupRow, Tables, distinct
from simcards.report.wording import percent
from simcards.run.executors import interruptibly, map_in_order
from simcards.run.pace import affordable_games
from simcards.run.plan import Plan, among
from simcards.run.replaying import explain_failure, play_at_once
from simcards.run.run import Jobs, MoveTimeout, Run
from simcards.run.runner import ChunkResult, PlanRunner
from simcards.run.study import rotated_plan
from simcards.table.agreement import compare_forms
from simcards.text import notices

DEFAULT_GAMES = 10_000  # at each table size under each set of rules
_BUDGET_SECONDS, _FOLDER_BUDGET_SECONDS = 20, 10  # for one policy
_TIMING_SECONDS = 0.1
_TIMINGS = 3


def check(
    game: o.Game,
    policy: o.Policy,
    *,
    players: o.NarrowedPlayers = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: Annotated[Count | None, Option("N", "At each table, against each of three fields.  [default: 10k]")] = None,
    seed: o.Seed = DEFAULT_SEED,
    move_timeout: MoveTimeout = None,
    jobs: Jobs = None,
) -> Result:
    """Tries a policy on many positions, and measures its speed.

    It plays at every table size and under every rule, or only those given. A folder gets a row for each policy.
    """
    found, seed = find_game(game), inputs.read_seed(seed)
    is_narrowed = players is not None or rules or variant
    setups = inputs.read_setups(found, players, rules, variant) if is_narrowed else every_setup(found)
    count = None if games is None else inputs.read_count(games)
    is_many = is_folder(found, policy)
    with Run({"jobs": jobs, "move_timeout": move_timeout}, outlives_failures=is_many) as run:
        if is_many:
            return Result(_check_folder(setups, policy, count, seed, run.pool, run.jobs))
        return Result(_check_policy(setups, read_entrants(found, [policy], run.pool)[0], count, seed))


def every_setup(game: SomeGame) -> list[Setup]:
    """Returns every table size under the default rules, and each other value of each rule at the default size."""
    changes = [
        {option.name: choice} | dict(option.shows_under)
        for option in game.options
        for choice in option.examples
        if choice != option.default
    ]
    return [game.setup(size) for size in game.table_sizes] + [game.setup(None, change) for change in changes]


def _check_policy(setups: Sequence[Setup], policy: Entrant, games: int | None, seed: int) -> Findings:
    """Returns the findings on one policy, or raises its first failure."""
    mention_untrained((policy, setup) for setup in setups)
    tried = _try(setups, policy, games, seed, _BUDGET_SECONDS)
    warnings = interruptibly(functools.partial(_test_further, setups, policy))
    for warning in warnings:
        notices.warning("warning: %s", warning)
    timed = _usual(setups)
    own, baseline = interruptibly(lambda: _speeds(timed, [policy, _built_in(timed, "greedy")], seed))
    played, moves = sum(row.games for row in tried), sum(row.moves for row in tried)
    return Findings(
        study="check",
        title=f"{timed.game.title}: a check of {policy.label}",
        seed=seed,
        games=played,
        command="",
        tables=Tables([Speed(timed, policy.label, own, own / baseline), *tried]),
        warnings=warnings,
        lead=f"{policy.label} passed: every move was legal in {played:,} games ({moves:,} positions).",
        details=[
            f"With it in every seat of {timed.players}, one core plays {own:,.0f} games a second: "
            f"{percent(own / baseline, 0)} of greedy's speed.",
            *(luck_in_words(policy.pool) if policy.pool else ()),
        ],
    )


def _check_folder(
    setups: Sequence[Setup], folder: PolicyLike, games: int | None, seed: int, pool: Pool, jobs: int
) -> Findings:
    """Returns a row for each policy of the folder. It is fine if a cup would keep it, and doubts are warnings."""
    game = setups[0].game
    roster = enter(setups[0], [folder], pool, jobs, is_lenient=True)
    if not roster.entries:
        raise InputError(f"no file in {folder} has a {game.name} policy. Put @{game.name}.policy above each one.")
    sizes = ",".join(map(str, sorted({setup.players for setup in setups})))
    where = game.name, int(sizes) if sizes.isdigit() else sizes, setups[0].rules_text

    def check_entry(entry: Entrant | FailureSummary) -> tuple[PolicyStatus, list[str]]:
        if isinstance(entry, Entrant):
            summary, played, warnings = _check_entrant(setups, entry, games, seed)
        else:
            summary, played, warnings = entry, 0, []
        notices.info("%s: %s", entry.label, summary.status)
        return PolicyStatus(
            *where, entry.label, str(summary.status), summary.reason, summary.deal, summary.replay, played
        ), warnings

    checked = list(map_in_order([functools.partial(check_entry, each) for each in roster.entries], jobs))
    rows = [row for row, _ in checked]
    failed = sum(row.is_failure for row in rows)
    return Findings(
        study="check",
        title=f"{game.title}: a check of {folder}",
        seed=seed,
        games=sum(row.games for row in rows),
        command="",
        tables=Tables(rows),
        warnings=[*(warning for _, warnings in checked for warning in warnings), *roster.warnings],
        lead=f"{len(rows) - failed} of {len(rows)} passed, and {failed or 'none'} failed.",
    )


def _check_entrant(
    setups: Sequence[Setup], entrant: Entrant, games: int | None, seed: int
) -> tuple[FailureSummary, int, list[str]]:
    """Returns the entrant's status, the games that it played, and any warnings."""
    try:
        played = sum(row.games for row in _try(setups, entrant, games, seed, _FOLDER_BUDGET_SECONDS))
        warnings = _test_further([_usual(setups)], entrant)
    except EntrantError as error:
        return with_replay(error.summary, setups[0], entrant.spec), 0, []
    return FailureSummary(entrant.label, Status.FINE, ""), played, warnings


def _usual(setups: Sequence[Setup]) -> Setup:
    """Returns the first setup of the default table size, or else the very first."""
    return next((setup for setup in setups if setup.players == setup.game.default_players), setups[0])


def _built_in(setup: Setup, name: str) -> Entrant:
    return Entrant.of(setup.game.built_in(name))


def _try(setups: Sequence[Setup], policy: Entrant, games: int | None, seed: int, seconds: float) -> list["TrialCount"]:
    """Plays the policy among random, greedy and itself, and returns a row for each setup."""
    fields = [_built_in(setups[0], "random"), _built_in(setups[0], "greedy"), policy]

    def plans(games: int) -> list[Plan]:
        return [rotated_plan(each, seed, games, [among(each, policy, field) for field in fields]) for each in setups]

    chosen = plans(games or affordable_games(plans, DEFAULT_GAMES, seconds))
    return list(map(_try_plan, chosen))


def _test_further(setups: Sequence[Setup], policy: Entrant) -> list[str]:
    """Raises EntrantError for what legal moves don't show, such as a memory, and returns any warnings."""
    if policy.pool:
        check_memories(policy.pool, policy.fingerprint)
    return distinct(warning for setup in setups for warning in compare_forms(policy, setup))


def _play(runner: PlanRunner, deals: int) -> ChunkResult:
    played = runner.play(0, deals)
    if played.failure:
        raise explain_failure(runner.plan, played.failure)
    return played


def _try_plan(plan: Plan) -> "TrialCount":
    tally = play_at_once(plan)
    return TrialCount(plan.setup, tally.games, sum(int(tally.moves(each).sum()) for each in plan.seatings))


def _speeds(setup: Setup, entrants: Sequence[Entrant], seed: int) -> list[float]:
    """Returns each entrant's games a second. They take turns and keep their best, since noise only ever slows one."""
    runners = [PlanRunner(Plan(setup, seed, 0, ((each,) * setup.players,))) for each in entrants]
    sizes = []
    for runner in runners:
        deals = 1
        while min(_play(runner, deals).seconds for _ in range(2)) < _TIMING_SECONDS / 2:
            deals *= 2
        sizes.append(deals)
    rounds = [
        [size / _play(each, size).seconds for each, size in zip(runners, sizes, strict=True)] for _ in range(_TIMINGS)
    ]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]


@dataclass(frozen=True)
class Speed(SetupRow):
    """The games a second that one core plays with the policy in every seat."""

    table = "speed"
    policy: str
    games_per_second: float
    relative_to_greedy: float


@dataclass(frozen=True)
class TrialCount(SetupRow):
    """The games and moves in which a policy was tried at one table."""

    table = "tried"
    games: int
    moves: int


@dataclass(frozen=True)
class PolicyStatus(Disqualified):
    """The status of one policy of a folder."""

    table = "policies"
    games: int

    @property
    def is_failure(self) -> bool:
        return bool(self.reason)

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        cells = [[row.policy, row.status, f"{row.games:,}" if row.games else ""] for row in rows]
        yield TextTable("", ["policy", "status", "games"], cells)
        yield from reason_blocks([row for row in rows if row.reason])
