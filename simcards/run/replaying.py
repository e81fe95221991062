"""Plays a few games outside the scheduler: to show one, to explain a failure, or to find those with some outcome."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from simcards.core.game import Setup
from simcards.core.shell import command
from simcards.players.entrant import Seating
from simcards.players.failures import EntrantError, MoveFailure, Status
from simcards.run.executors import interruptibly
from simcards.run.plan import GROUPS, Plan
from simcards.run.runner import ChunkFailure, PlanRunner
from simcards.run.tally import Counts, Tally
from simcards.table.playthrough import Playthrough

_QUICK_SECONDS = 0.02


class ReplayableError(EntrantError):
    """A policy failed in a game that a command shows again.

    `cause` is the error without that command, and `table` has the game as far as it got, if that was kept.
    """

    def __init__(self, cause: EntrantError, deal: int, replay: str, table: Playthrough | None = None) -> None:
        super().__init__(f"{cause}\nTo see it again: {replay}", cause.summary._replace(deal=deal, replay=replay))
        self.cause = cause
        self.table = table

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.cause, self.summary.deal, self.summary.replay, self.table)


def play_again(setup: Setup, seating: Seating, seed: int, number: int) -> Playthrough:
    """Returns the game with this number, played move by move."""
    table, error = _play(setup, seating, seed, number)
    if error:
        raise ReplayableError(error, number, replay_command(setup, seating, seed, number), table)
    return table


def _play(setup: Setup, seating: Seating, seed: int, number: int) -> tuple[Playthrough, EntrantError | None]:
    """Returns the game as far as it got, and the error that stopped it, if one did."""
    table = Playthrough(setup, seed, number, [entrant.label for entrant in seating])
    try:
        while not table.over:
            table.let_play(seating[table.seat])
            table.inform(enumerate(seating))
    except EntrantError as error:
        return table, error
    return table, None


def replay_command(setup: Setup, seating: Seating, seed: int, number: int) -> str:
    """Returns the command that shows the game with this number."""
    specs = (entrant.spec for entrant in seating)
    return command(
        "replay", setup.game.name, *specs, players=setup.players, rule=setup.changed_rules, seed=seed, deal=number
    )


def explain_failure(plan: Plan, failure: ChunkFailure) -> EntrantError:
    """Returns the error for a failed game. Compiled code leaves no account, so then the game is played again."""
    seating = list(plan.lineups)[failure.lineup]
    if error := failure.error or interruptibly(lambda: _play(plan.setup, seating, plan.seed, failure.number)[1]):
        return ReplayableError(error, failure.number, replay_command(plan.setup, seating, plan.seed, failure.number))
    cause = MoveFailure(Status.ILLEGAL, "gave no legal move", "Played again, that game went otherwise.")
    return failure.turn.error(cause)


def play_at_once(plan: Plan) -> Tally:
    """Returns the tally of a small plan, played in one chunk."""
    played = interruptibly(lambda: PlanRunner(plan).play(0, plan.deals))
    if played.failure:
        raise explain_failure(plan, played.failure)
    tally = Tally.empty(plan)
    tally.add(played.counts, plan.deals)
    return tally


def scan(plan: Plan, first: int, is_wanted: Callable[[Counts], NDArray[np.bool_]]) -> Iterator[tuple[int, int]]:
    """Yields the wanted games among `plan.deals` deals from `first` on, as a deal's number and a column.

    `is_wanted` gets counts in which each group is one deal, and returns a row of answers for each. The column is that
    of a true answer.
    """
    runner = interruptibly(lambda: PlanRunner(plan))
    end, size = first + plan.deals, 1

    def advance() -> list[tuple[int, int]]:
        nonlocal first, size
        while first < end:
            start = first
            played = runner.play(first, min(size, end - first))
            finished = played.failure.number - start if played.failure else len(played.counts)
            found = np.argwhere(is_wanted(played.counts[:finished])).tolist()
            first += finished
            size = min(2 * size, GROUPS) if played.seconds < _QUICK_SECONDS else size
            if found:
                return [(start + deal, column) for deal, column in found]
            if played.failure:
                raise explain_failure(plan, played.failure)
        return []

    try:
        while hits := interruptibly(advance):
            yield from hits
    finally:
        end = 0  # stops a search that Ctrl-C left running
