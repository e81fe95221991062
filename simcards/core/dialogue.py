"""What a game adds in order to be talked about with a person: by `advise`, `play` and `review`. Plain Python."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from simcards import cards
from simcards.core.game import BaseView
from simcards.core.positions import Draw


class TypedPosition(NamedTuple):
    """A position as a person gave it."""

    fill: Callable[[Draw], BaseView]
    named: int  # the cards whose place was given
    assumed: list[str]  # clauses about what wasn't given
    caveat: str = ""  # a sentence that the answer must not be read without
    is_guessed: bool = False  # something that bears on the result, other than a card's place, may be otherwise
    table: Sequence[str] = ()  # as `show_table` tells it, but with no card that was made up


class Picture(NamedTuple):
    """What everybody can see of a position, for drawing it."""

    line: str
    piles: list[tuple[str, list[int]]]  # the cards in the middle, under their labels
    seen: list[int]  # by seat
    notes: list[str]
    in_order: Callable[[int], list[int]]  # as a player would hold them


class Dialogue(Protocol):
    """The module that words a game's positions and reads its moves. Its text has suits as letters."""

    HOW_TO_MOVE: str
    QUESTIONS: Mapping[str, str]  # by option of `read_position`, what to ask for it, with what an empty answer means

    @property
    def read_position(self) -> Callable[..., TypedPosition]:
        """The function that reads a position from `hand`, `players`, `rules` and the game's own options of `advise`.

        Each keyword-only parameter is one such option, and is annotated with its `Option`.
        """

    def shortlist(self, view: Any) -> list[int]:
        """Returns the moves worth weighing, where there are too many to weigh all."""

    def likeness(self, move: int) -> int:
        """Returns a number that is the same for moves that the rules make no difference between."""

    def name_move(self, view: Any, move: int) -> str:
        """Returns the move as an instruction, which `read_move` reads back."""

    def name_cards(self, held: int) -> str:
        """Returns as much of these cards as the rules care about."""

    def name_position(self, view: Any) -> str:
        """Returns what the player faces, in a few words."""

    def show_table(self, view: Any, names: Sequence[str]) -> list[str]:
        """Returns lines that tell all that is public. `names` has the players' names by seat, if they have any."""

    def picture(self, view: Any) -> Picture: ...

    def prompt(self, view: Any) -> str: ...

    def read_move(self, view: Any, text: str) -> int:
        """Returns the move that a person typed, which may be illegal. Raises InputError if it is no move at all."""


def name_seat(seat: int, names: Sequence[str], role: str = "") -> str:
    """Returns words such as "seat 2 (master, your partner)"."""
    about = ", ".join(filter(None, [names[seat] if names else "", role]))
    return f"seat {seat} ({about})" if about else f"seat {seat}"


def by_suit(hand: int) -> str:
    return "   ".join(cards.show(hand & suit) for suit in cards.SUITS if hand & suit)


def words_in(text: str, fillers: Collection[str]) -> list[str]:
    return [word for word in re.findall(r"[^\s,.]+", text.lower()) if word not in fillers]
