"""Who a game is told to, and so which cards may be named."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from simcards import cards
from simcards.text import plural


@dataclass(frozen=True)
class Audience:
    seat: int | None  # None sees every card
    symbols: bool
    partner: int | None = None  # whose hand it sees too
    hears_hands: bool = True  # after each move

    def sees(self, seat: int) -> bool:
        return self.seat in (None, seat) or self.partner == seat

    def show(self, shown: int) -> str:
        """Returns the names of cards that lie face up."""
        return cards.show(shown, self.symbols)

    def held(self, seat: int, held: int, public: int = cards.NONE) -> str:
        """Returns the names of cards in a seat's hand, with only a count of those that the audience can't see."""
        hidden = cards.NONE if self.sees(seat) else held & ~public
        if not hidden:
            return self.show(held)
        count = plural(cards.count(hidden), "card")
        return f"{self.show(held & public)} and {count}" if held & public else count


def describe_view(fields: dict[str, object], card_fields: tuple[str, ...], players: int) -> str:
    """Returns a view's repr, with its cards by name and without the seats that are empty."""

    def describe(name: str, value: object) -> str:
        if type(value) is tuple:
            return f"({', '.join(describe(name, each) for each in value[:players])})"
        return f"[{cards.show(int(value))}]" if name in card_fields and isinstance(value, Integral) else str(value)

    return f"View({', '.join(f'{name}={describe(name, value)}' for name, value in fields.items())})"


def name_cards(fields: dict[str, Any], card_fields: tuple[str, ...]) -> dict[str, object]:
    """Returns a view's fields for JSON, with each set of cards as a list of names."""
    named = {
        name: list(map(cards.names, fields[name])) if isinstance(fields[name], tuple) else cards.names(fields[name])
        for name in card_fields
    }
    return fields | named
