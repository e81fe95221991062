"""What a network makes of a Musta Maija view, once for all its moves.

It has next to no branches, since they would be mispredicted at nearly every turn.
"""

from typing import NamedTuple

from simcards import cards
from simcards.core.game import MAX_SEATS
from simcards.games.maija.engine import next_active
from simcards.games.maija.habits import Habits
from simcards.games.maija.moves import unseen
from simcards.games.maija.view import BySeat, View
from simcards.jit.bits import bit_length, count_bits, select


class Rival(NamedTuple):
    seat: int
    size: int
    known: int  # the cards that it is known to hold


class Sight(NamedTuple):
    habits: Habits
    after: Rival  # the next player who has cards
    before: Rival  # the previous one, who with two left is the same
    second: Rival  # the one after `after`, who with two left is the player itself
    crowd: int  # how many more than two have cards
    discards: int  # none for a player that counts no cards
    out: int  # the unseen cards


def look(view: View, habits: Habits) -> Sight:
    memory_mask = select(habits.count_cards, cards.ALL, cards.NONE)
    in_sight = view.hand | view.table | select(view.stock_size, view.trump_card, cards.NONE)
    out, holders = select(memory_mask, unseen(view), cards.ALL ^ in_sight), _holders(view)
    circle = holders | 1 << view.seat
    after = _neighbour(view, next_active(circle, view.seat + 1), out, memory_mask)
    before = _neighbour(view, _previous(circle, view.seat), out, memory_mask)
    seat = next_active(circle, after.seat + 1)
    known = select(seat == view.seat, cards.NONE, _of_seat(view.known, seat) & memory_mask)
    second = Rival(seat, _of_seat(view.hand_sizes, seat), known)
    return Sight(habits, after, before, second, max(count_bits(holders) - 2, 0), view.discards & memory_mask, out)


def count_holders(view: View) -> int:
    return count_bits(_holders(view))


def _holders(view: View) -> int:
    """Returns a bit for each seat that has cards."""
    holders = 0
    for seat in range(MAX_SEATS):
        holders |= (view.hand_sizes[seat] > 0) << seat
    return holders


def _previous(circle: int, seat: int) -> int:
    """Returns the last seat of the circle before this one, which is itself if it is alone."""
    return (bit_length((circle | circle << 8) & ((1 << seat + 8) - 1)) - 1) & 7


def _neighbour(view: View, seat: int, out: int, memory_mask: int) -> Rival:
    """Returns a rival, who is also known to hold the unseen cards if that hand is the only place for them."""
    size, known = _of_seat(view.hand_sizes, seat), _of_seat(view.known, seat)
    is_deduced = (view.stock_size == 0) & (cards.count(known | out) == size)
    return Rival(seat, size, select(is_deduced, known | out, known) & memory_mask)


def _of_seat(values: BySeat, seat: int) -> int:
    """Returns `values[seat]`, which numba would compile to a jump."""
    a, b, c, d, e, f = values
    return select(seat & 4, select(seat & 1, f, e), select(seat & 2, select(seat & 1, d, c), select(seat & 1, b, a)))
