"""What a game adds to its engine in order to be searched."""

from typing import Any, Protocol

from simcards.core.streams import Rng
from simcards.search.candidates import Candidates

# A `vow` is a restriction that the searcher puts on its own moves, as a number that only its game can read.
FREE = -2


class Lookahead(Protocol):
    """A module of functions that run compiled as well as in Python."""

    @property
    def State(self) -> type[Any]: ...

    def sample(self, view: Any, rng: Rng, state: Any) -> None:
        """Fills in a state, at random among those that give this view."""

    def propose(self, view: Any, rng: Rng, vow: int, candidates: Candidates) -> None:
        """Adds the moves that are worth trying, beginning with a favourite."""

    def playout_move(self, state: Any, rng: Rng, searcher: int, vow: int, naive: bool) -> int:
        """A quick move from what the mover may know: a skilled one, unless it is an opponent's and they are naive."""

    def is_solvable(self, view: Any) -> bool:
        """Whether this is a small endgame with no hidden card, which one of two players is sure to win."""

    def move_pools(self, state: Any) -> tuple[int, ...]:
        """Sets of cards that share none, such that every legal move lies within one."""

    def keeps_vow(self, state: Any, move: int, vow: int) -> bool:
        """Whether the vow allows this legal move."""
