"""Trying a policy on many positions: does it move legally, does it repeat itself, and how fast is it?"""

import functools
from collections.abc import Sequence

from simcards.core.game import Setup, SomeGame
from simcards.errors import PolicyError
from simcards.players.entrant import Entrant
from simcards.players.untrained import mention_untrained
from simcards.results.findings import Findings
from simcards.results.rows import Tables
from simcards.results.tables.listings import Speed, Tried
from simcards.results.wording import percent
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan, among
from simcards.runner.program import Played, Program, program_for
from simcards.runner.replaying import explain_failure, play_again, replay_command
from simcards.runner.tally import Tally
from simcards.runner.workers import interruptibly
from simcards.studies.study import rotated_plan
from simcards.table.agreement import compare_forms
from simcards.text import notices

DEFAULT_GAMES = 10_000  # at each table size under each set of rules
_BUDGET_SECONDS = 20
_REPEATED_DEALS = 20
_TIMING_SECONDS = 0.1
_TIMINGS = 3


def every_setup(game: SomeGame) -> list[Setup]:
    """Every table size under the default rules, and each other value of each option at the default size."""
    changes = [
        {option.name: choice.replace(":N", ":2") if isinstance(choice, str) else choice} | dict(option.shows_under)
        for option in game.options
        for choice in option.choices
        if choice != option.default
    ]
    return [game.setup(size) for size in game.table_sizes] + [game.setup(None, change) for change in changes]


def check_policy(
    setups: Sequence[Setup], policy: Entrant, random: Entrant, greedy: Entrant, games: int | None, seed: int
) -> Findings:
    def plans(games: int) -> list[Plan]:
        return [
            rotated_plan(each, seed, games, [among(each, policy, field) for field in (random, greedy, policy)])
            for each in setups
        ]

    mention_untrained((policy, setup) for setup in setups)
    chosen = plans(games or affordable_games(plans, DEFAULT_GAMES, _BUDGET_SECONDS))
    tried = [interruptibly(functools.partial(_try, plan)) for plan in chosen]
    warnings: dict[str, str] = {}  # the first of each kind
    for setup in () if policy.is_built_in else setups:
        doubts = interruptibly(functools.partial(compare_forms, setup, policy))
        if doubts.difference:
            raise PolicyError(doubts.difference)
        warnings = {kind: doubt for kind, doubt in doubts._asdict().items() if doubt} | warnings
    for warning in warnings.values():
        notices.warning("warning: %s", warning)
    timed = next((setup for setup in setups if setup.players == setup.game.default_players), setups[0])
    own, baseline = interruptibly(lambda: _speeds(timed, [policy, greedy], seed))
    played, moves = sum(row.games for row in tried), sum(row.moves for row in tried)
    return Findings(
        study="check",
        title=f"{timed.game.title}: a check of {policy.label}",
        seed=seed,
        games=played,
        command="",
        tables=Tables([Speed(timed, policy.label, own, own / baseline), *tried]),
        warnings=list(warnings.values()),
        lead=f"{policy.label} passed: every move was legal in {played:,} games ({moves:,} positions), "
        "and asked twice it gave the same answers.",
        details=[
            f"With it in every seat of {timed.players}, one core plays {own:,.0f} games a second: "
            f"{percent(own / baseline, 0)} of greedy's speed."
        ],
    )


def _play(program: Program, deals: int) -> Played:
    played = program.play(0, deals)
    if played.failure:
        raise explain_failure(program.plan, played.failure)
    return played


def _try(plan: Plan) -> Tried:
    tally = Tally.empty(plan)
    tally.add(_play(program_for(plan), plan.deals).counts, plan.deals)
    seating = plan.wanted[0]
    for number in range(min(plan.deals, _REPEATED_DEALS)):
        first, second = (play_again(plan.setup, seating, plan.seed, number).records() for _ in range(2))
        if first != second:
            raise PolicyError(
                f"the policy {seating[0].label} answered differently when asked the same thing twice. It must keep no "
                f"memory and use no randomness but rng.\nSee: {replay_command(plan.setup, seating, plan.seed, number)}"
            )
    return Tried(plan.setup, tally.games, sum(int(tally.moves(each).sum()) for each in plan.seatings))


def _speeds(setup: Setup, entrants: Sequence[Entrant], seed: int) -> list[float]:
    """Games a second. The entrants take turns, and each keeps its best: a busy machine only ever slows one."""
    programs = [program_for(Plan(setup, seed, 0, ((each,) * setup.players,))) for each in entrants]
    sizes = []
    for program in programs:
        deals = 1
        while _play(program, deals).seconds < _TIMING_SECONDS / 2:
            deals *= 2
        sizes.append(deals)
    rounds = [
        [size / _play(each, size).seconds for each, size in zip(programs, sizes, strict=True)] for _ in range(_TIMINGS)
    ]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]
