"""What a game shows to a learner of the user's own: a row of numbers for a view, and one for each candidate move."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from simcards import cards
from simcards.core.game import Setup
from simcards.jit.bits import lowest_index
from simcards.jit.vectors import Memory

Numbers = Memory  # of floats, which are zeros at first


class Observer(Protocol):
    """A game's module of functions that run compiled as well as in Python. They see only the view."""

    FEATURES: Mapping[str, Sequence[str]]  # the names of each group of an observation, in order
    MOVE_FEATURES: Sequence[str]

    def most_moves(self, setup: Setup) -> int:
        """Returns the most candidates that a turn can have. It is plain Python."""

    def propose(self, view: Any, choices: Any) -> None: ...

    def observe(self, view: Any, out: Numbers) -> None: ...

    def describe(self, view: Any, move: int, out: Numbers) -> None: ...


def write_cards(out: Numbers, start: int, held: int) -> int:
    """Marks a set's cards among 52 numbers, and returns the place after those."""
    for card in cards.each(held):
        out[start + lowest_index(card)] = 1
    return start + 52


def write_each(out: Numbers, start: int, values: tuple[int, ...]) -> int:
    """Writes some whole numbers in a row, and returns the place after them."""
    for index in range(len(values)):
        out[start + index] = values[index]
    return start + len(values)


def names_of(features: Mapping[str, Sequence[str]]) -> list[str]:
    """Returns a name for each number of an observation, such as "hand QS"."""
    return [f"{group} {name}".strip() for group, names in features.items() for name in names]
