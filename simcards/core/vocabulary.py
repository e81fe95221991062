"""What strategies are said in: a game's phrases, and the sentences that are made of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simcards import cards

MOST_CONDITIONS, MOST_SENTENCES = 4, 30
UNBOUNDED = 1_000  # above any number that a sentence may have


class Amount(NamedTuple):
    """The numbers from `low` to `high`, or all the others."""

    low: int
    high: int
    is_outside: bool = False

    def __str__(self) -> str:
        if self.is_outside:
            return f"other than {self.low}"
        if self.low == self.high:
            return f"exactly {self.low}" if self.low else "no"
        return f"at least {self.low}" if self.high == UNBOUNDED else f"at most {self.high}"


def at_least(number: int) -> Amount:
    return Amount(number, UNBOUNDED)


def at_most(number: int) -> Amount:
    return Amount(0, number)


def exactly(number: int) -> Amount:
    return Amount(number, number)


SOME, NONE = at_least(1), exactly(0)


def either_side_of(*numbers: int) -> tuple[Amount, ...]:
    """Returns the amounts up to each of these numbers, and those above it."""
    return tuple(amount for number in numbers for amount in (at_most(number), at_least(number + 1)))


def marks(count: int) -> list[int]:
    """Returns bits above the cards', with which a game can mark a kind that depends on the position, such as trumps."""
    return [cards.ALL + 1 << index for index in range(count)]


class Kind(NamedTuple):
    """A sort of card, such as "a trump"."""

    one: str
    many: str
    cards: int  # perhaps with one of the game's `marks`
    also: str = ""  # a pattern for other names
    uncounted: str = ""  # a name that can't follow a number, as 20 "points" aren't 20 cards

    def counted(self, amount: Amount) -> str:
        if amount == SOME:
            return self.one
        is_single = (amount.low or amount.high) == 1
        return f"{amount} {re.sub('^(an?|the) ', '', self.one) if is_single else self.many}"


class Clause(NamedTuple):
    """An action or a condition: that one of the game's measures, taken of these cards, has this amount."""

    text: str
    measure: int
    cards: int
    amount: Amount
    meaning: str = ""


@dataclass(frozen=True)
class Phrase:
    """One entry of a vocabulary.

    In its text, {cards} stands for a kind of card with perhaps an amount before it, {kind} or {kinds} for one without,
    and {n} for an amount. A pattern may also have [optional words] and (one | another).
    """

    text: str
    measure: int
    also: str = ""  # a pattern for other ways to say it
    amount: Amount = SOME  # where its text has none
    cards: int = cards.ALL
    meaning: str = ""  # where that isn't plain from its text
    tried: Sequence[Amount] | None = None  # the amounts that `tips` tries; by default its own
    tried_kinds: Sequence[Kind] = ()

    @property
    def takes_a_kind(self) -> bool:
        return any(each in self.text for each in ("{cards}", "{kind}", "{kinds}"))

    def clause(self, kind: Kind | None = None, amount: Amount | None = None) -> Clause:
        amount = amount or self.amount
        names = {"cards": kind.counted(amount), "kind": kind.one, "kinds": kind.many} if kind else {}
        text = self.text.format(**names, n=amount)
        text = re.sub(r"\b1 (card|suit|player|point|trump|spade)s\b", r"1 \1", text)
        return Clause(text, self.measure, kind.cards if kind else self.cards, amount, self.meaning)

    def trials(self) -> Iterator[Clause]:
        """Yields the clauses that `tips` tries."""
        kinds: Sequence[Kind | None] = self.tried_kinds if self.takes_a_kind else [None]
        for kind in kinds:
            for amount in [self.amount] if self.tried is None else self.tried:
                if kind is None or amount in (SOME, NONE) or cards.count(kind.cards & cards.ALL) > 1:
                    yield self.clause(kind, amount)


class Sentence(NamedTuple):
    is_always: bool
    action: Clause
    conditions: tuple[Clause, ...] = ()
    is_unless: bool = False

    def __str__(self) -> str:
        """Returns it in full, in words that read back as the same sentence."""
        conditions = " and ".join(each.text for each in self.conditions)
        link = f" {'unless' if self.is_unless else 'when'} " if conditions else ""
        return f"{'always' if self.is_always else 'never'} {self.action.text}{link}{conditions}"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    actions: Sequence[Phrase]
    conditions: Sequence[Phrase]
    kinds: Sequence[Kind]  # any card, and then two that serve as examples
    examples: Sequence[str]  # whole sentences, for a starter file
