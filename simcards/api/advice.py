"""The functions that weigh a player's moves: in a typed position, in recorded games, and at the table."""

import contextlib
import inspect
import secrets
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Unpack

from simcards.api.result import Result
from simcards.api.running import Run, Running, folder_name
from simcards.commands import command
from simcards.compiling.snapshot import digest
from simcards.core import inputs
from simcards.core.dialogue import Typed
from simcards.core.game import Setup, SomeGame, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.positions import Cards, plausibly
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import dialogue_of, find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import Policies, PolicyLike, policy_list, read_entrants
from simcards.results.findings import Findings
from simcards.results.rows import distinct
from simcards.runner.store import RunFolder
from simcards.runner.workers import interruptibly
from simcards.studies.advice import Adviser, advise_on
from simcards.studies.review import DEFAULT_PLAYOUTS, Review
from simcards.studies.sitting import Sitting
from simcards.table.console import Console
from simcards.table.record_files import RecordFile, at_the_end
from simcards.table.referee import Records, is_file, referee
from simcards.table.table import Table
from simcards.text import listed, notices, read_path

MAX_RECORDS = 2_000
_MAX_REVIEW_PLAYOUTS = 1_000_000
_MAX_ADVICE_PLAYOUTS = 100_000  # each has a view of its own
_FRESH_SEEDS = 10**9


def advise(
    game: str,
    hand: Cards,
    *,
    field: Policies | None = None,
    own: PolicyLike | None = None,
    playouts: Count | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    seed: Count = DEFAULT_SEED,
    jobs: Count | None = None,
    move_timeout: float | str | None = None,
    **position: object,
) -> Result:
    """Ranks the moves of a position by playing it out with `field`, by default master, or `own` in your seat.

    The position is `attack`, `trump`, `stock`, `sizes`, `known` and `discards` in Maija, and `trick`, `stock`,
    `played`, `points` and `partner_hand` in Sedma.
    """
    found, seed = find_game(game), inputs.read_seed(seed)
    count = None if playouts is None else inputs.read_count(playouts, "--playouts", 10, _MAX_ADVICE_PLAYOUTS)
    setup = _one_table(found, players, rules, variant)
    typed = _read_position(setup, hand, None if players is None else setup.players, position)
    setup = found.setup(typed.fill(plausibly()).players, setup.rules)
    with Run({"jobs": jobs, "move_timeout": move_timeout}) as run:
        playing = _playing_on(found, field, own, run)
        run.try_policies((each, setup) for each in playing)
        adviser = Adviser(setup, *playing, run.jobs)
        findings = interruptibly(lambda: advise_on(adviser, typed, count, seed))
        run.test_memories()
        return run.finish(findings)


def review(
    file: Records,
    *,
    seat: int | None = None,
    field: Policies | None = None,
    own: PolicyLike | None = None,
    playouts: Count = DEFAULT_PLAYOUTS,
    top: Count = 10,
    seed: Count = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """For each move of some records: the mover's chance of winning, beside that of the best move found."""
    with Run(running) as run:
        seed, top = inputs.read_seed(seed), inputs.read_count(top, "--top")
        playouts = inputs.read_count(playouts, "--playouts", least=10, most=_MAX_REVIEW_PLAYOUTS)
        if running.get("cluster") is not None:
            raise InputError("review runs on this machine only. Leave out the cluster.")
        tables = _read_records(file, seat)
        setups = distinct(table.setup for _, table in tables)
        playing = {game: _playing_on(game, field, own, run) for game in distinct(setup.game for setup in setups)}
        reviewing = Review(tables, lambda setup: Adviser(setup, *playing[setup.game], run.jobs), playouts, seed)
        (first_field, first_own), *_ = playing.values()
        again = command(
            "review",
            file=file if is_file(file) else "FILE.jsonl",
            seat=seat,
            field=first_field.spec if field else None,
            own=first_own.spec if own else None,
            playouts=playouts,
            top=top,
            seed=seed,
        )
        identities = [each.identity for pair in playing.values() for each in pair]
        records = [(line, table.record()) for line, table in tables]
        identity = digest("review", seat, playouts, top, seed, identities, records)
        run.try_policies((each, setup) for setup in setups for each in playing[setup.game])
        return run.carry_out(_ReviewWork(reviewing, identity, seat, top, again))


@dataclass
class _ReviewWork:
    review: Review
    identity: str
    seat: int | None
    top: int
    command: str

    @property
    def name(self) -> str:
        return folder_name("review", "", self.identity)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        """Takes up nothing, since a review always starts afresh."""
        return []

    def perform(self, run: Run) -> Findings:
        run.write_plan("review", self.command)
        self.review.run(lambda record, number, mover: self.seat in (None, mover), run.progress)
        run.test_memories()
        return self.review.findings(self.top, self.command)

    def so_far(self) -> Findings:
        return self.review.findings(self.top, self.command, partial=True)


def play(
    game: str,
    against: Policies | None = None,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    seed: Count | None = None,
    save: str | Path | None = None,
    jobs: Count | None = None,
    move_timeout: float | str | None = None,
) -> Result:
    """A game or a match against a policy for each other seat, or one for all, on standard input and output."""
    running: Running = {"jobs": jobs, "move_timeout": move_timeout}
    return play_at(Console(sys.stdout), game, against, players, rules, variant, seed, save, running)


def play_at(
    console: Console,
    game: str,
    against: Policies | None,
    players: Players | None,
    rules: Rules | None,
    variant: Variant | None,
    seed: Count | None,
    save: str | Path | None,
    running: Running,
) -> Result:
    """`play` at any console, for the command line."""
    found, named = find_game(game), policy_list(against) or ["master"]
    setup = _one_table(found, len(named) + 1 if players is None and named[1:] else players, rules, variant)
    if len(named) not in (1, setup.players - 1):
        raise InputError(f"a table of {setup.players} needs --against once, or once for each of the other seats.")
    number = secrets.randbelow(_FRESH_SEEDS) if seed is None else inputs.read_seed(seed)
    with Run(running) as run, contextlib.closing(console):
        master, *bots = read_entrants(found, ["master", *named], run.pool)
        run.try_policies((each, setup) for each in (master, *bots))
        adviser = Adviser(setup, master, master, run.jobs)
        sitting = Sitting(adviser, master, bots if bots[1:] else bots * (setup.players - 1), number, console)
        file = None if save is None else RecordFile(read_path(save))
        try:
            with _saving(sitting, file):
                sitting.play()
            console.say("", sitting.result)
            findings = sitting.findings(reviewing=True)
        except KeyboardInterrupt:
            console.say("")
            raise run.interrupted(replace(sitting.findings(reviewing=False), partial=True)) from None
        if findings.details:
            console.say(*findings.details)
        return run.finish(findings)


@contextlib.contextmanager
def _saving(sitting: Sitting, file: RecordFile | None) -> Iterator[None]:
    def save() -> None:
        if file:
            file.add(sitting.table.records())
            notices.info("The game is saved in %s.", file.path)

    with at_the_end(save):
        yield


def _one_table(game: SomeGame, players: Players | None, rules: Rules | None, variant: Variant | None) -> Setup:
    setups = inputs.read_setups(game, players, rules, variant)
    return inputs.one_setup(setups, "a table has one size. Give --players one number.")


def _playing_on(game: SomeGame, field: Policies | None, own: PolicyLike | None, run: Run) -> tuple[Entrant, Entrant]:
    dialogue_of(game)  # refuses a game without one, before its lack of a master would
    others, *more = policy_list(field) or ["master"]
    if more:
        raise InputError("a position is played out against one --field. Keep one.")
    first, second = read_entrants(game, [others, others if own is None else own], run.pool)
    return first, second


def _read_position(setup: Setup, hand: Cards, players: int | None, options: dict[str, object]) -> Typed:
    read = dialogue_of(setup.game).read_position
    given = {name: each for name, each in options.items() if each is not None}
    known = list(inspect.signature(read).parameters)[3:]
    if wrong := [name for name in given if name not in known]:
        flags = [f"--{name.replace('_', '-')}" for name in (wrong[0], *known)]
        raise InputError(f"{setup.game.title} has no {flags[0]}. Its position is --hand, {listed(flags[1:])}.")
    return read(hand, players, setup.rules, **given)


def _read_records(records: Records, seat: int | None) -> list[tuple[int, Table]]:
    tables = list(islice(referee(records, whole=False), MAX_RECORDS + 1))
    if not tables:
        raise InputError("there are no records to review.")
    if len(tables) > MAX_RECORDS:
        raise InputError(f"review is limited to {MAX_RECORDS:,} records at a time. Split the file.")
    if seat is not None and not any(seat in range(table.setup.players) for _, table in tables):
        raise InputError(f"no record has a seat {seat}. Seats count from 0.")
    return tables
