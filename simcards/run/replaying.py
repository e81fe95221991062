"""Looking through deals one by one for those with some outcome."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from simcards.core.game import Setup
from simcards.core.shell import command
from simcards.players.entrant import Seating
from simcards.players.failures import EntrantError, FailureSummary, MoveFailure, Status
from simcards.run.executors import interruptibly
from simcards.run.plan import GROUPS, Plan
from simcards.run.runner import Failure, PlanRunner
from simcards.run.tally import Counts, Tally
from simcards.table.playthrough import Playthrough

SEE_AGAIN = "\nTo see it again: "

_QUICK_SECONDS = 0.02


class FailedMove(EntrantError):
    """Carries the game as far as it got."""

    def __init__(self, message: str, blame: FailureSummary, table: Playthrough) -> None:
        super().__init__(message, blame)
        self.table = table

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.blame, self.table)


def play_again(setup: Setup, seating: Seating, seed: int, number: int) -> Playthrough:
    table, error = _play(setup, seating, seed, number)
    if error:
        error = _with_replay(error, setup, seating, seed, number)
        raise FailedMove(str(error), error.blame, table)
    return table


def _play(setup: Setup, seating: Seating, seed: int, number: int) -> tuple[Playthrough, EntrantError | None]:
    table = Playthrough(setup, seed, number, [entrant.label for entrant in seating])
    try:
        while not table.over:
            table.let_play(seating[table.seat])
            table.inform(enumerate(seating))
    except EntrantError as error:
        return table, error
    return table, None


def replay_command(setup: Setup, seating: Seating, seed: int, number: int) -> str:
    specs = (entrant.spec for entrant in seating)
    return command(
        "replay", setup.game.name, *specs, players=setup.players, rule=setup.changed_rules, seed=seed, deal=number
    )


def _with_replay(error: EntrantError, setup: Setup, seating: Seating, seed: int, number: int) -> EntrantError:
    again = replay_command(setup, seating, seed, number)
    return EntrantError(f"{error}{SEE_AGAIN}{again}", error.blame._replace(deal=number, replay=again))


def explain_failure(plan: Plan, failure: Failure) -> EntrantError:
    """Returns the error for a failed game. Compiled code leaves no account, so then the game is played again."""
    seating = list(plan.lineups)[failure.lineup]
    if error := failure.error or interruptibly(lambda: _play(plan.setup, seating, plan.seed, failure.number)[1]):
        return _with_replay(error, plan.setup, seating, plan.seed, failure.number)
    foul = MoveFailure(Status.ILLEGAL, "gave no legal move", "Played again, that game went otherwise.")
    return failure.turn.error(foul)


def play_at_once(plan: Plan) -> Tally:
    """Plays a small plan in one chunk."""
    played, tally = interruptibly(lambda: PlanRunner(plan).play(0, plan.deals)), Tally.empty(plan)
    if played.failure:
        raise explain_failure(plan, played.failure)
    tally.add(played.counts, plan.deals)
    return tally


def scan(plan: Plan, first: int, is_wanted: Callable[[Counts], NDArray[np.bool_]]) -> Iterator[tuple[int, int]]:
    """Looks at `plan.deals` deals from `first` on.

    `is_wanted` gets tallies in which each group is one deal, and gives a row of answers for each. Every true one is
    yielded, as the deal's number and the answer's column.
    """
    program = interruptibly(lambda: PlanRunner(plan))
    end, size = first + plan.deals, 1

    def advance() -> list[tuple[int, int]]:
        nonlocal first, size
        while first < end:
            start, played = first, program.play(first, min(size, end - first))
            sound = played.failure.number - start if played.failure else len(played.counts)
            found = np.argwhere(is_wanted(played.counts[:sound])).tolist()
            first += sound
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
