"""Playing one numbered game of a run again on a table, for `replay` and to explain a failure."""

from simcards.commands import command
from simcards.core.game import Setup
from simcards.errors import PolicyError
from simcards.players.entrant import Seating
from simcards.players.fouls import Blame, EntrantError
from simcards.players.player import player_for
from simcards.runner.plan import Plan
from simcards.runner.program import Failure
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
    players = [player_for(setup, entrant) for entrant in seating]
    table = Table.numbered(setup, seed, number, [entrant.label for entrant in seating])
    has_guests = not all(entrant.policy.compiled for entrant in seating)

    def play() -> None:
        while not table.over:
            table.let_play(players[table.seat])
            if has_guests:
                table.inform(enumerate(players))

    try:
        table.watching(play, players)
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
    return type(error)(f"{error}{SEE_AGAIN}{again}", error.blame._replace(deal=number, replay=again))


def find_error(plan: Plan, failure: Failure) -> EntrantError | None:
    """By playing the game again, in which it may not fail."""
    return _play(plan.setup, list(plan.lineups)[failure.lineup], plan.seed, failure.number)[1]


def explain_failure(plan: Plan, failure: Failure) -> PolicyError:
    seating = list(plan.lineups)[failure.lineup]
    if error := failure.error or interruptibly(lambda: find_error(plan, failure)):
        return _with_replay(error, plan.setup, seating, plan.seed, failure.number)
    labels = ", ".join(dict.fromkeys(each.label for each in seating))
    return PolicyError(
        f"one of {labels} failed in deal {failure.number}, but not a second time: it doesn't repeat its moves."
    )
