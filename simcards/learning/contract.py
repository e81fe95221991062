"""What a game adds to its engine in order to be learned."""

from typing import Annotated, Protocol

from simcards.compiling.structs import Struct, Words
from simcards.core import game
from simcards.search.candidates import Candidates

HIDDEN = 16  # units in the network's second layer, whose weights are its first rows
OUTPUT_ROW = HIDDEN  # those units' biases, their weights in the output, and its bias
MOST_FEATURES = 192


class Features(Struct):
    """The rows of a network that something picks."""

    count: int
    rows: Annotated[Words, MOST_FEATURES]


def note(features: Features, row: int) -> None:
    features.rows[features.count] = row
    features.count += 1


class Rows:
    """Hands out a network's rows to groups of features."""

    def __init__(self) -> None:
        self.count = OUTPUT_ROW + 1

    def take(self, count: int) -> int:
        """The first of them."""
        self.count += count
        return self.count - count


class Perception(Protocol[game.GivenState, game.GivenView]):
    """A module of functions that run compiled as well as in Python."""

    SIGNATURE: str  # a digest of what they give on a fixed set of positions, which a test keeps true
    ACTOR_ROWS: int
    CRITIC_ROWS: int  # the actor's, and then those for hidden cards

    def propose(self, view: game.GivenView, candidates: Candidates) -> None:
        """Adds the legal moves that are worth scoring."""

    def describe_view(self, view: game.GivenView, features: Features) -> None: ...

    def describe_move(self, view: game.GivenView, move: int, features: Features) -> None: ...

    def describe_hidden(self, state: game.GivenState, view: game.GivenView, features: Features) -> None:
        """For the critic, which only training has."""
