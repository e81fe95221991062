"""What makes hidden Musta Maija cards likely to lie where they do."""

from simcards import cards
from simcards.ai.beliefs import GONE, UNDRAWN, Piles
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import MAX_SEATS
from simcards.core.streams import Rng, draw_below
from simcards.games.maija.engine import DECK_SIZE, State, marriages
from simcards.games.maija.moves import count_suits, unseen
from simcards.games.maija.perception import CARDS, ROLES, rank_index, role_of
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.sampling import finish_dealing, sample
from simcards.games.maija.sight import count_holders
from simcards.games.maija.view import View
from simcards.jit.bits import select

__all__ = ["BELIEF_ROWS", "describe_pile", "forgotten", "gather", "lay_out", "may_swap", "sample", "unseen"]

_PHASES = 7
_KINDS = 7  # of pile: a hand that sits before, after or elsewhere, and is large or not; or the discards

_rows = RowAllocator(0)
CARD = _rows.take(CARDS * 3)
SUIT = _rows.take(ROLES * 6 * 3 * 3)
ATTACKED_SUIT = _rows.take(2 * 4 * 3)
SUITS = _rows.take(8 * 5)
BELIEF_ROWS = 2 * _PHASES * _KINDS * _rows.count  # each feature has a row for each kind of view, phase and pile
_CONTEXT_ROWS = _rows.count


def forgotten(view: View, rng: Rng) -> int:
    """Returns the discards and the others' known cards: most often all of them, and otherwise about half."""
    a, b, c, d, e, f = view.known
    earlier = (view.discards | a | b | c | d | e | f) & ~view.hand
    return earlier & select(draw_below(rng, 4), cards.ALL, draw_below(rng, cards.ALL))


def gather(view: View, state: State, piles: Piles) -> None:
    undrawn = state.top[DECK_SIZE] ^ state.top[state.drawn]
    piles.loose &= ~(view.trump_card & undrawn | MAIJA * view.rules.open_maija)
    piles.held[GONE], piles.held[UNDRAWN] = view.discards & piles.loose, undrawn & piles.loose
    most_hidden = 0
    for seat in range(MAX_SEATS):
        piles.held[seat] = state.hands[seat] & piles.loose
        most_hidden = max(most_hidden, cards.count(piles.held[seat]))
    piles.is_forgetful = piles.held[GONE] != 0 or most_hidden > view.rules.hand


def may_swap(view: View, piles: Piles, place: int, swap: int) -> bool:
    held = piles.held[place] ^ swap
    if place == GONE:
        return held & MAIJA == 0
    if place == UNDRAWN:
        return held & (view.trump_card | MAIJA * view.rules.maija_dealt) == 0
    return not (view.unmarried[place] and marriages(held | view.known[place] & ~piles.loose))


def lay_out(view: View, rng: Rng, piles: Piles, state: State) -> None:
    for seat in range(view.players):
        state.hands[seat] = state.hands[seat] & ~piles.loose | piles.held[seat]
    finish_dealing(view, rng, state, piles.held[UNDRAWN] | unseen(view) & ~piles.loose)


def describe_pile(view: View, piles: Piles, place: int, among: int, features: Features) -> None:
    held = piles.held[place]
    if place == UNDRAWN or not held:
        return
    first = _CONTEXT_ROWS * (_KINDS * (_PHASES * piles.is_forgetful + _phase(view)) + _kind(view, place))
    known = cards.NONE if place == GONE else view.known[place] & ~piles.loose
    for card in cards.each(held & among):
        beside = known & cards.suit_of(card)
        company = (beside != 0) + (beside & cards.below(card) != 0)
        features.note(first + CARD + 3 * (13 * role_of(card, view.trumps) + rank_index(card)) + company)
    if place == GONE:
        return
    while among:
        suit = cards.suit_of(among)
        lengths = 3 * (6 * role_of(suit, view.trumps) + min(cards.count(held & suit), 5))
        lengths = 3 * (lengths + min(cards.count(known & suit), 2)) + min(cards.count(view.hand & suit), 2)
        features.note(first + SUIT + lengths)
        among &= ~suit
    if view.table and place == view.attacker:
        suited = held & cards.suit_of(view.table)
        lower = min(cards.count(suited & cards.below(cards.highest(view.table))), 2)
        is_full = cards.count(view.table) == view.limit
        features.note(first + ATTACKED_SUIT + 3 * (4 * is_full + min(cards.count(suited), 3)) + lower)
    features.note(first + SUITS + 5 * min(view.hand_sizes[place], 7) + count_suits(held | known))


def _phase(view: View) -> int:
    stock = view.stock_size
    if not stock:
        return int(count_holders(view) > 2)
    is_opening = stock + view.rules.hand * (view.players + 1) > DECK_SIZE
    return 2 + (stock > 4) + (stock > 12) + (stock > 20) + is_opening


def _kind(view: View, place: int) -> int:
    if place == GONE:
        return _KINDS - 1
    steps = place - view.seat + select(place < view.seat, view.players, 0)
    is_opposing = place == select(view.table, view.attacker, view.defender)
    seating = select(is_opposing, int(view.table != 0), select(steps == 1, 0, select(steps == view.players - 1, 1, 2)))
    return 2 * seating + (view.hand_sizes[place] > view.rules.hand)
