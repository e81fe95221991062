"""Building blocks for Musta Maija policies."""

from collections.abc import Iterator
from itertools import combinations, product

from simcards import cards
from simcards.core.game import LEGAL
from simcards.core.policy import Decorator
from simcards.games.maija.engine import attack_fault, defence_fault
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import deposit, select, widened

_PAIRS_AT_ONCE = 3  # which is nearly always enough, and half of the pairs that a suit has room for

policy = Decorator("maija")


def is_legal(view: View, move: int) -> bool:
    """Returns whether the player may make this move now."""
    move = widened(move)
    if view.table:
        return defence_fault(move, view.hand, view.table, view.trumps) == LEGAL
    return attack_fault(move, view.hand, view.limit) == LEGAL


def legal_moves(view: View) -> list[int]:
    """Returns every legal move. It is slow: a large hand has thousands, and a defence of a long attack millions."""
    if view.table:
        usable = view.hand & (cards.suit_of(view.table) | view.trumps)
        spent = _subsets(usable, cards.count(view.table))
        parts = _subsets(view.table, cards.count(usable))
        return [beaten | used for beaten in parts for used in spent if is_legal(view, beaten | used)]
    return [move for suit in cards.SUITS for move in _subsets(view.hand & suit, view.limit) if move]


def each_legal_move(view: View) -> Iterator[int]:
    """Yields the legal moves one at a time, those with fewer cards first. It is plain Python."""

    def chosen(among: int, size: int) -> Iterator[int]:
        return map(sum, combinations(cards.each(among), size))

    usable = view.hand & (cards.suit_of(view.table) | view.trumps)
    for size in range((cards.count(view.table) or view.limit) + 1):
        if view.table:
            moves = map(sum, product(chosen(view.table, size), chosen(usable, size)))
            yield from (move for move in moves if is_legal(view, move))
        elif size:
            yield from (move for suit in cards.SUITS for move in chosen(view.hand & suit, size))


def _subsets(among: int, most: int) -> list[int]:
    subsets = [cards.NONE]
    for card in cards.each(among):
        for index in range(len(subsets)):
            if cards.count(subsets[index]) < most:
                subsets.append(subsets[index] | card)
    return subsets


def unseen(view: View) -> int:
    """Returns the cards whose place the player doesn't know: in other hands, in the stock or set aside."""
    a, b, c, d, e, f = view.known
    return cards.ALL & ~(view.hand | view.table | view.discards | view.trump_card | a | b | c | d | e | f)


def beaters(card: int, hand: int, trumps: int) -> int:
    """Returns the cards of the hand that beat this one."""
    suit = cards.suit_of(card)
    return select(card & ~MAIJA, hand & ~MAIJA & (suit & cards.above(card) | trumps & ~suit), cards.NONE)


def cheapest_defence(table: int, hand: int, trumps: int) -> int:
    """Returns the defence that beats all that it can, lowest cards first, each with the cheapest card that does it.

    With NONE for `trumps`, it beats only within the suit.
    """
    suit, targets = cards.suit_of(table), table & ~MAIJA
    own = hand & suit & ~MAIJA
    unused, waiting = _pair_off(own, targets)
    if min(cards.count(own), cards.count(targets)) > _PAIRS_AT_ONCE:
        unused, waiting = _pair_off(unused, waiting)
    used = own ^ unused
    # Once a card is too high for the suit, so are the rest: the beaten cards are always the lowest ones.
    used |= _as_many(hand & trumps & ~suit, cards.count(targets) - cards.count(used))
    return used | _as_many(targets, cards.count(used))


def _pair_off(unused: int, waiting: int) -> tuple[int, int]:
    """Beats at least _PAIRS_AT_ONCE cards within their suit, if so many can be. Returns what is left of both."""
    for _ in range(_PAIRS_AT_ONCE):  # a fixed count, which leaves no branch to mispredict
        # In a subtraction each card borrows from the next higher one. Of two that want the same, one waits a round.
        borrowed = unused - waiting
        unused, waiting = unused & borrowed, waiting & ~borrowed
    return unused, waiting


def _as_many(among: int, count: int) -> int:
    return deposit((1 << count) - 1, among)


def is_time_for_maija(view: View, hide_until: int) -> bool:
    """Returns whether the player holds Maija, and the stock is down to `hide_until` cards or she is the last card."""
    return (view.hand & MAIJA != 0) & ((view.stock_size <= hide_until) | (view.hand == MAIJA))


def maija_attack(view: View) -> int:
    """Returns Maija with the lowest other spades, up to the limit."""
    return MAIJA | _as_many(view.hand & cards.SPADES & ~MAIJA, view.limit - 1)


def cheapest_attack(view: View) -> int:
    """Returns the lowest cards of the lowest non-trump's suit, or with only trumps the lowest one. Maija is kept."""
    hand = view.hand & ~MAIJA
    plain = hand & ~view.trumps
    return cards.either(_as_many(plain & cards.suit_of(plain), view.limit), cards.lowest(hand))


def count_suits(hand: int) -> int:
    hand |= hand >> 32  # folds every rank onto the twos
    hand |= hand >> 16
    hand |= hand >> 8
    return cards.count((hand | hand >> 4) & cards.TWOS)
