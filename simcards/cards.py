"""Sets of cards.

A set is one integer, with bit `4 * rank + suit` for each card, and a single card is a set of one. `a | b` is the
union, `a & b` what the two share, and an empty set is false. "Lowest" goes by rank, then clubs < diamonds < hearts <
spades. All but those from and to text work inside policies.
"""

import numbers
import re
from collections.abc import Iterable, Iterator, Sized
from typing import Any, overload

from simcards.errors import InputError, brief
from simcards.jit.bits import bit_length, count_bits, deposit, each_bit, lowest_index, select, widened

__all__ = [
    "ACES", "ALL", "CLUBS", "DIAMONDS", "HEARTS", "NONE", "SPADES", "SUITS",
    "above", "below", "count", "each", "either", "highest", "highest_n", "lowest", "lowest_n", "names", "nth",
    "of_rank", "parse", "rank", "rank_of", "repeated", "show", "suit_of", "without",
]  # fmt: skip

NONE = 0
ALL = (1 << 52) - 1
CLUBS = 0x1111111111111
DIAMONDS = CLUBS << 1
HEARTS = CLUBS << 2
SPADES = CLUBS << 3
SUITS = (CLUBS, DIAMONDS, HEARTS, SPADES)
SUIT_NAMES = {CLUBS: "clubs", DIAMONDS: "diamonds", HEARTS: "hearts", SPADES: "spades"}
TWOS = 0b1111
ACES = TWOS << 48


def count(cards: int) -> int:
    """Returns how many cards the set has, or for an array or a Series each of its sets."""
    return count_bits(cards)


def each(cards: int) -> Iterator[int]:
    """Yields the cards one by one, lowest first: `for card in cards.each(view.hand)`."""
    return each_bit(cards & ALL)


def without(cards: int, unwanted: int) -> int:
    """Returns the cards that are not among `unwanted`."""
    return cards & ~unwanted


def either(preferred: int, otherwise: int) -> int:
    """Returns the first set, or the second if the first is empty."""
    return select(preferred, preferred, otherwise)


def lowest(cards: int) -> int:
    """Returns the lowest card, or NONE if the set is empty."""
    return cards & -cards


def highest(cards: int) -> int:
    """Returns the highest card, or NONE if the set is empty."""
    return (1 << bit_length(cards)) >> 1


def lowest_n(cards: int, n: int) -> int:
    """Returns the n lowest cards, or all if there are fewer."""
    return deposit((1 << min(max(widened(n), 0), 52)) - 1, cards)


def highest_n(cards: int, n: int) -> int:
    """Returns the n highest cards, or all if there are fewer."""
    return cards ^ lowest_n(cards, count_bits(cards) - widened(n))


def nth(cards: int, n: int) -> int:
    """Returns the card with n others of the set below it, or NONE if there is no such card."""
    return deposit(1 << widened(n), cards) if 0 <= n < 52 else NONE


def above(card: int) -> int:
    """Returns every card of the pack that comes after this one: 5D is above 5C."""
    return ALL & -(card << 1)


def below(card: int) -> int:
    """Returns every card of the pack that comes before this one."""
    return max(card - 1, 0)


def suit_of(cards: int) -> int:
    """Returns the whole suit of the set's lowest card."""
    return select(cards, CLUBS << (lowest_index(cards) & 3), NONE)


def rank_of(cards: int) -> int:
    """Returns all four cards of the rank of the set's lowest card."""
    return select(cards, TWOS << (lowest_index(cards) & 60), NONE)


def rank(cards: int) -> int:
    """Returns the rank of the set's lowest card, from 2 to 14 for an ace, or 0 if the set is empty."""
    return select(cards, (lowest_index(cards) >> 2) + 2, 0)


def of_rank(number: int) -> int:
    """Returns all four cards of a rank, numbered as in `rank`."""
    return TWOS << 4 * (widened(number) - 2) if 2 <= number <= 14 else NONE


def repeated(cards: int) -> int:
    """Returns the cards whose rank is in the set more than once."""
    # Each rank's four bits are summed in place; a sum of 2, 3 or 4 has its second or third bit set.
    pairs = cards - (cards >> 1 & (CLUBS | HEARTS))
    sums = (pairs & (CLUBS | DIAMONDS)) + (pairs >> 2 & (CLUBS | DIAMONDS))
    return cards & ((sums >> 1 | sums >> 2) & CLUBS) * TWOS


_RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
_NAMES = {1 << bit: _RANKS[bit >> 2] + "CDHS"[bit & 3] for bit in range(52)}
_BY_NAME = {name: card for card, name in _NAMES.items()}
_TO_SYMBOLS = str.maketrans("CDHS", "♣♦♥♠")
# Phones put a variation selector after a suit symbol.
_TO_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f ")


def parse_card(name: str) -> int:
    """Returns the card that a name stands for, as people type it: `QS`, `qs`, `Q♠`, `TH` or `10h`."""
    card = _BY_NAME.get(name) or _BY_NAME.get(name.strip().upper().translate(_TO_LETTERS).replace("T", "10"))
    if not card:
        raise InputError(f"{brief(name)} is not a card. Write the rank, then the suit: 2C, 10H, QS.")
    return card


def parse(text: str) -> int:
    """Returns the set of the cards named in `text`, with spaces or commas between them."""
    cards = NONE
    for name in re.findall(r"[^\s,]+", text):
        cards |= parse_card(name)
    return cards


def read_in_order(given: int | str | Iterable[str | int], what: str) -> list[int]:
    """Returns the single cards of a text, a list of names or a set, and refuses repeats. Errors call them `what`."""
    if isinstance(given, numbers.Integral) and not isinstance(given, bool) and not int(given) & ~ALL:
        return list(each_bit(int(given)))
    if isinstance(given, str):
        found = [parse_card(name) for name in re.findall(r"[^\s,]+", given)]
    elif isinstance(given, Iterable):
        found = [card for part in given for card in read_in_order(part, what)]
    else:
        raise InputError(f'{what} must be cards, as text such as "QS 10H" or as a set, not {brief(given)}.')
    for place, card in enumerate(found):
        if card in found[:place]:
            raise InputError(f"{what} has {show(card)} twice.")
    return found


def read(given: int | str | Iterable[str | int], what: str) -> int:
    return sum(read_in_order(given, what))


def names(cards: int) -> list[str]:
    """Returns the cards' names, lowest first."""
    return [_NAMES[card] for card in each_bit(cards & ALL)]


@overload
def show(cards: int, symbols: bool = False) -> str: ...
@overload
def show(cards: Sized, symbols: bool = False) -> Any: ...
def show(cards: Any, symbols: bool = False) -> Any:
    """Returns the set as text that `parse` reads back, or for an array or a Series each of its sets."""
    if getattr(cards, "ndim", 0):
        import numpy as np

        return np.frompyfunc(lambda each: show(int(each), symbols), 1, 1)(cards)
    text = " ".join(names(cards))
    return text.translate(_TO_SYMBOLS) if symbols else text


def with_symbols(text: str) -> str:
    """Returns the text with a symbol for the suit of each card that it names."""
    return re.sub(r"(?<![\w/.:=-])(10|[2-9JQKA])[CDHS](?![\w/])", lambda card: card[0].translate(_TO_SYMBOLS), text)
