"""Playing one numbered game of a run again on a table, for `replay` and to explain a failure."""

from simcards.commands import command
from simcards.core.game import Setup
from simcards.errors import PolicyError
from simcards.players.entrant import Seating
from simcards.players.player import player_for
from simcards.players.watching import Halted
from simcards.runner.plan import Plan
from simcards.runner.program import Failure
from simcards.runner.workers import interruptibly
from simcards.table.table import Table

SEE_AGAIN = "\nTo see it again: "


class FailedMove(PolicyError):
    """Carries the game as far as it got."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table

    def __reduce__(self) -> tuple[type, tuple[str, Table]]:
        return type(self), (str(self), self.table)


def play_again(setup: Setup, seating: Seating, seed: int, number: int) -> Table:
    players = [player_for(setup.game, entrant) for entrant in seating]
    table = Table.numbered(setup, seed, number, [entrant.label for entrant in seating])

    def play() -> None:
        while not table.over:
            table.let_play(players[table.seat])

    try:
        table.watching(play, players)
    except PolicyError as error:
        raise FailedMove(f"{error}{SEE_AGAIN}{replay_command(setup, seating, seed, number)}", table) from None
    return table


def replay_command(setup: Setup, seating: Seating, seed: int, number: int) -> str:
    specs = (entrant.spec for entrant in seating)
    return command(
        "replay", setup.game.name, *specs, players=setup.players, rule=setup.changed_rules, seed=seed, deal=number
    )


def explain_failure(plan: Plan, failure: Failure) -> PolicyError:
    seating = list(plan.lineups)[failure.lineup]
    if failure.halt:
        return Halted(f"{failure.halt}{SEE_AGAIN}{replay_command(plan.setup, seating, plan.seed, failure.number)}")
    try:
        interruptibly(lambda: play_again(plan.setup, seating, plan.seed, failure.number))
    except FailedMove as error:
        return PolicyError(str(error))
    labels = ", ".join(dict.fromkeys(each.label for each in seating))
    return PolicyError(
        f"one of {labels} failed in deal {failure.number}, but not a second time: it doesn't repeat its moves."
    )
