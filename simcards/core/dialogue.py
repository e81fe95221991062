"""What a game adds in order to be talked about with a person: by `advise`, `play` and `review`. Plain Python."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

from simcards import cards
from simcards.core.game import BaseView
from simcards.core.positions import Draw


class TypedPosition(NamedTuple):
    """A position as a person gave it."""

    fill: Callable[[Draw], BaseView]
    assumed: list[str]  # clauses about what wasn't given
    caveat: str = ""  # a sentence that the answer must not be read without
    is_guessed: bool = False  # something that bears on the result, other than a card's place, may be otherwise


class Dialogue(Protocol):
    """A module. Its text has suits as letters."""

    HOW_TO_MOVE: str

    @property
    def read_position(self) -> Callable[..., TypedPosition]:
        """Takes `hand`, `players`, `rules`, and the game's own options of `advise`."""

    def shortlist(self, view: Any) -> list[int]:
        """The moves worth weighing, where there are too many to weigh all."""

    def likeness(self, move: int) -> int:
        """The same for moves that the rules make no difference between."""

    def name_move(self, view: Any, move: int) -> str:
        """As an order, which `read_move` reads back."""

    def name_position(self, view: Any) -> str:
        """What the player faces, in a few words."""

    def show_table(self, view: Any, names: Sequence[str]) -> list[str]:
        """Lines with all that is public. `names` are by seat."""

    def prompt(self, view: Any) -> str: ...

    def read_move(self, view: Any, text: str) -> int:
        """It may be illegal. Raises InputError for what is no move at all."""


def by_suit(hand: int) -> str:
    return "   ".join(cards.show(hand & suit) for suit in cards.SUITS if hand & suit)


def words_in(text: str, fillers: Collection[str]) -> list[str]:
    return [word for word in re.findall(r"[^\s,.]+", text.lower()) if word not in fillers]
