"""A plan made ready to play. The scheduler, clusters, `check` and pacing know nothing else of how policies run."""

from typing import NamedTuple, Protocol

from simcards.players.fouls import EntrantError, Halted
from simcards.runner.plan import Plan
from simcards.runner.tally import Counts


class Failure(NamedTuple):
    """The game in which a policy gave no legal move, or none at all."""

    number: int
    lineup: int  # an index into the plan's
    error: EntrantError | None = None  # without one, the game has to be played again to see what went wrong

    @property
    def is_halt(self) -> bool:
        return isinstance(self.error, Halted)


class Played(NamedTuple):
    """What came of a chunk."""

    counts: Counts  # its i-th deal is in group i % GROUPS
    seconds: float
    failure: Failure | None


class Program(Protocol):
    plan: Plan

    def play(self, first: int, deals: int) -> Played:
        """Plays every lineup on these deals, up to any failure. Several threads may call it at once."""


def program_for(plan: Plan) -> Program:
    """Gets its players ready, which may mean compiling them."""
    from simcards.runner.compiled import CompiledProgram  # numba is slow to import
    from simcards.runner.confined import ConfinedProgram

    return ConfinedProgram(plan) if any(each.is_confined for each in plan.entrants) else CompiledProgram(plan)
