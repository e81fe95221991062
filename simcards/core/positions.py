"""What every game's `position` needs in order to read a description and fill its gaps."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from simcards import cards
from simcards.core.game import MAX_SEATS
from simcards.core.inputs import read_count
from simcards.core.streams import Rng
from simcards.errors import InputError, brief

Cards = int | str | Iterable[str | int]
Draw = Callable[[int, int], int]  # so many cards from among these, or all if there are fewer
Item = TypeVar("Item")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(f"this position can't arise: {reason}.")


def read_number(given: object, what: str, most: int) -> int:
    if isinstance(given, bool) or not isinstance(given, numbers.Integral):
        raise InputError(f"{what} must be a whole number, not {brief(given)}.")
    require(0 <= int(given) <= most, f"{what} is from 0 to {most} here, not {given}")
    return int(given)


def read_size(players: int | str | None) -> int | None:
    return None if players is None else read_count(players, "players")


def by_seat(given: Iterable[Item] | Mapping[int, Item], what: str, players: int | None) -> list[Item | int]:
    """Returns an item for each seat, from a list that may be padded as a view's tuples are, or a dict of some seats."""
    if isinstance(given, Mapping) and players and set(given) <= set(range(players)):
        return [given.get(seat, 0) for seat in range(players)]
    items: list[Item | int] = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else []
    )
    if not (players or 2) <= len(items) <= MAX_SEATS or (players and any(items[players:])):
        raise InputError(f"{what} must have an item for each seat, the player's first, not {brief(given)}.")
    return items[:players]


def refuse_doubles(*places: int) -> int:
    """Returns the cards of all the places together. Raises InputError if a card is in two of them."""
    seen = cards.NONE
    for place in places:
        require(not seen & place, f"{cards.show(seen & place)} can't be in two places")
        seen |= place
    return seen


def plausibly() -> Draw:
    """Returns a way to draw cards that gives the same ones each time."""
    rng = Rng()

    def draw(among: int, count: int) -> int:
        drawn = cards.NONE
        for _ in range(count):
            drawn |= rng.card(among ^ drawn)
        return drawn

    return draw


def as_numbers(given: object, what: str) -> Any:
    """Returns text such as "5,5,6" or "7" as a list or a number, and anything else as it is."""
    if not isinstance(given, str):
        return given
    words = re.sub(r"[,:/]|(?<=\d)[-–]", " ", given).split()
    if not words or not all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words):
        raise InputError(f"{what} takes whole numbers, not {brief(given)}.")
    return list(map(int, words)) if words[1:] else int(words[0])
