"""What a game adds to its engine in order to be searched."""

from typing import Protocol

from simcards.core import game
from simcards.core.streams import Rng
from simcards.search.candidates import Candidates

# The searcher may put a constraint on its own moves, as a number that only its game can read. This is none.
FREE = -2


class Lookahead(Protocol[game.State, game.GivenView]):
    """A module of functions that run compiled as well as in Python."""

    @property
    def State(self) -> type[game.State]: ...

    def sample(self, view: game.GivenView, rng: Rng, state: game.State) -> None:
        """Fills in a state, at random among those that give this view."""

    def propose(self, view: game.GivenView, rng: Rng, constraint: int, candidates: Candidates) -> None:
        """Adds the moves that are worth trying, beginning with a favourite."""

    def playout_move(self, state: game.State, rng: Rng, searcher: int, constraint: int, naive: bool) -> int:
        """A quick move from what the mover may know: a skilled one, unless it is an opponent's and they are naive."""

    def is_solvable(self, view: game.GivenView) -> bool:
        """Whether this is a small endgame with no hidden card, in which two players share one win."""

    def can_tie(self, state: game.State) -> bool:
        """Whether such an endgame may end level."""

    def move_pools(self, state: game.State) -> tuple[int, ...]:
        """Sets of cards that share none, such that every legal move lies within one."""

    def keeps_constraint(self, state: game.State, move: int, constraint: int) -> bool:
        """Whether the constraint allows this legal move."""
