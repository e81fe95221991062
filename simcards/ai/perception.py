"""What a game adds to its engine in order to be learned."""

from collections.abc import Callable, Hashable, Mapping
from typing import Annotated, Protocol, TypeVar

from simcards.core import game
from simcards.core.policy import Policy
from simcards.core.streams import Rng, draw_below
from simcards.jit.structs import Struct, Words
from simcards.jit.vectors import LANES, UNITS

# A network's first rows are the weights of its second layer's units. Then come their biases, their weights in the
# output, and its bias.
OUTPUT_ROW = UNITS
MOST_CHOICES = 80

Habits = TypeVar("Habits")  # a tuple of the restrictions that a player is under: its parameters' values
Sight = TypeVar("Sight")  # a tuple of what it makes of a view under them, worked out once for all its moves


class Features(Protocol):
    """A collector of the network's rows that features pick."""

    def note(self, row: int) -> None: ...


class Choices(Struct):
    """The moves that a network scores."""

    count: int
    moves: Annotated[Words, MOST_CHOICES]
    scores: Annotated[Words, MOST_CHOICES]


def offer_if(condition: int, choices: Choices, move: int) -> None:
    """Adds the move to the choices if the condition holds, without a branch."""
    choices.moves[choices.count] = move
    choices.count += condition != 0


def happens(rng: Rng, percent: int) -> bool:
    return draw_below(rng, 100) < percent


class RowAllocator:
    """A counter that hands out a network's rows to groups of features."""

    def __init__(self, first: int = OUTPUT_ROW + 1) -> None:
        self.count = first

    def take(self, count: int) -> int:
        """Reserves so many rows, and returns the first."""
        self.count += count
        return self.count - count


class Layout(Protocol):
    """What a file of weights has to fit."""

    SIGNATURE: str  # a digest of the features of a fixed set of positions, which a test keeps true
    PHASES: int  # of a deal. An actor has a network for each, one after another
    ACTOR_ROWS: int  # of one such network
    CRITIC_ROWS: int  # those, and then those for hidden cards

    @property
    def EARLIER_LAYOUTS(self) -> Mapping[str, int]:
        """The actor's rows in earlier layouts, by signature. Features are added after those, as rows of zeros."""


class BeliefLayout(Protocol):
    """What a file's beliefs have to fit."""

    BELIEF_ROWS: int  # of one number each


def actor_size(layout: Layout) -> int:
    """Returns the number of an actor's rows, over all its phases."""
    return layout.PHASES * layout.ACTOR_ROWS


def vectors_for(beliefs: BeliefLayout) -> int:
    """Returns the number of a network's rows that beliefs would fill."""
    return -(-beliefs.BELIEF_ROWS // LANES)


class Perception(Layout, Protocol[game.GivenState, game.GivenView, Habits, Sight]):
    """A module of functions that run compiled as well as in Python."""

    def random_habits(self, rng: Rng) -> Habits:
        """Returns the restrictions for one side in one deal of training. Most often there are none."""

    def look(self, view: game.GivenView, habits: Habits) -> Sight: ...

    def phase_of(self, view: game.GivenView, sight: Sight) -> int: ...

    def propose(self, view: game.GivenView, habits: Habits, choices: Choices) -> None:
        """Offers the legal moves that are worth scoring and that the habits allow: at least one, and none twice."""

    def describe_view(self, view: game.GivenView, sight: Sight, features: Features) -> None: ...

    def describe_move(self, view: game.GivenView, sight: Sight, move: int, features: Features) -> None:
        """Notes all of a move's features: those of `describe_play`, and of `describe_suit` for each suit."""

    def describe_play(self, view: game.GivenView, sight: Sight, move: int, features: Features) -> None: ...

    @property
    def describe_suit(self) -> Callable[[game.GivenView, Sight, int, int, Features], None] | None:
        """A function of a move and a suit, whose features are the same for all moves that leave the suit alone."""

    def describe_hidden(self, state: game.GivenState, view: game.GivenView, sight: Sight, features: Features) -> None:
        """Notes the features of hidden cards, which only the critic sees, and only in training."""

    def reward(self, state: game.GivenState, side: int) -> float:
        """Returns what a finished deal has done for a side's chance of winning the game, from 0 to 1."""

    def is_stuck(self, state: game.GivenState) -> bool:
        """Returns whether self-play should stop here, with the game's unusual ending.

        Learners move partly at random. With time enough, they would learn to stall until another moves by mistake.
        """

    def essence(self, setup: game.Setup) -> Hashable:
        """Returns a key that is the same for tables at which a network has the same to learn. It is plain Python."""


SomePerception = Perception[game.BaseState, game.BaseView, object, object]


class Learner(Protocol):
    """The module with a game's `master`."""

    NETWORKS: tuple[str, ...]  # the names of its files
    master: Policy
    trained: Callable[..., int]  # takes what `master` does, and then the `address` of an actor

    def rated_by(self, view: game.BaseView, address: int) -> list[tuple[int, float]]:
        """Returns the candidates of the actor at this address, with their scores. It is plain Python."""

    def habits_of(self, view: game.BaseView, *values: object) -> object:
        """Returns the habits that these values of `master`'s parameters make."""

    def actor_for(self, view: game.BaseView) -> int:
        """Returns the address of the actor that plays at this table. Its beliefs follow its rows."""

    def network_for(self, view: game.BaseView) -> int:
        """Returns the index in NETWORKS of the network that plays at this table."""
