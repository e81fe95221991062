"""Playing one numbered game of a run again on a table, for `replay` and to explain a failure."""

from simcards.commands import command
from simcards.core.game import Setup
from simcards.players.entrant import Seating
from simcards.players.failures import Blame, EntrantError, Foul, Status
from simcards.runner.plan import Plan
from simcards.runner.program import Failure, Program
from simcards.runner.tally import Tally
from simcards.runner.workers import interruptibly
from simcards.table.table import Table

SEE_AGAIN = "\nTo see it again: "


class FailedMove(EntrantError):
    """Carries the game as far as it got."""

    def __init__(self, message: str, blame: Blame, table: Table) -> None:
        super().__init__(message, blame)
        self.table = table

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.blame, self.table)


def play_again(setup: Setup, seating: Seating, seed: int, number: int) -> Table:
    table, error = _play(setup, seating, seed, number)
    if error:
        error = _with_replay(error, setup, seating, seed, number)
        raise FailedMove(str(error), error.blame, table)
    return table


def _play(setup: Setup, seating: Seating, seed: int, number: int) -> tuple[Table, EntrantError | None]:
    table = Table.numbered(setup, seed, number, [entrant.label for entrant in seating])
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
    foul = Foul(Status.ILLEGAL, "gave no legal move", "Played again, that game went otherwise.")
    return failure.turn.error(foul)


def play_at_once(plan: Plan) -> Tally:
    """Plays a small plan in one chunk."""
    played, tally = interruptibly(lambda: Program(plan).play(0, plan.deals)), Tally.empty(plan)
    if played.failure:
        raise explain_failure(plan, played.failure)
    tally.add(played.counts, plan.deals)
    return tally
