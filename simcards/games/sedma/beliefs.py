"""What makes hidden Sedma cards likely to lie where they do."""

from simcards import cards
from simcards.ai.beliefs import GONE, UNDRAWN, Piles
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import MAX_SEATS
from simcards.core.streams import Rng, draw_below
from simcards.games.sedma.moves import recent, unseen
from simcards.games.sedma.perception import CLASSES, class_of, place_of
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS
from simcards.games.sedma.sampling import sample, stack_deck
from simcards.games.sedma.state import REMEMBERED, State, recall, remember, side_mask_for
from simcards.games.sedma.view import View
from simcards.jit.bits import select

__all__ = ["BELIEF_ROWS", "describe_pile", "forgotten", "gather", "lay_out", "may_swap", "sample", "unseen"]

_PHASES = 4
_KINDS = 4  # of pile: the earlier tricks, or a hand by its place
_DEEDS = 1 + 5 * 2 * 2

_rows = RowAllocator(0)
RANK = _rows.take(CLASSES * 5 * 5 * 8)
TAKERS = _rows.take(_DEEDS * 3 * 3 * 2)
DISCARDABLE = _rows.take(_DEEDS * 3 * 3)
AFTER_LAST_CARD = _rows.take(2 * CLASSES * 3 * 4)
SEVENS_BY_PHASE = _rows.take(5 * 7)
BELIEF_ROWS = 2 * _PHASES * _KINDS * _rows.count  # each feature has a row for each kind of view, phase and pile
_CONTEXT_ROWS = _rows.count


def forgotten(view: View, rng: Rng) -> int:
    """Returns all the cards of earlier tricks, or about half, or none, so that only their order is lost."""
    how = draw_below(rng, 5)
    return _earlier(view) & select(how < 2, cards.ALL, select(how < 4, cards.NONE, draw_below(rng, cards.ALL)))


def _earlier(view: View) -> int:
    a, b, c, d = view.played
    return (a | b | c | d) & ~view.trick


def gather(view: View, state: State, piles: Piles) -> None:
    piles.loose &= ~view.partner_hand
    piles.held[GONE] = _earlier(view) & piles.loose
    undrawn = piles.loose = piles.held[GONE] | piles.loose & unseen(view)
    for seat in range(MAX_SEATS):
        piles.held[seat] = state.hands[seat] & piles.loose if seat < view.players else cards.NONE
        undrawn ^= piles.held[seat]
    piles.held[UNDRAWN] = undrawn ^ piles.held[GONE]
    piles.is_forgetful &= _earlier(view) != 0


def may_swap(view: View, piles: Piles, place: int, swap: int) -> bool:
    """Returns whether the swap leaves the earlier tricks with the points that were scored."""
    return place != GONE or cards.count(swap & POINT_CARDS) != 1


def lay_out(view: View, rng: Rng, piles: Piles, state: State) -> None:
    arrived = piles.held[GONE] & ~_earlier(view)
    for card in cards.each(_earlier(view) & piles.loose & ~piles.held[GONE]):
        successor = rng.card(arrived)
        arrived ^= successor
        _replace_played(state, card, successor)
    for seat in range(view.players):
        state.hands[seat] = state.hands[seat] & ~piles.loose | piles.held[seat]
    stack_deck(rng, state, piles.held[UNDRAWN])


def _replace_played(state: State, card: int, successor: int) -> None:
    state.leads ^= select(state.leads & card, card | successor, cards.NONE)
    for seat in range(state.players):
        if state.played[seat] & card:
            order, state.order[seat] = state.order[seat], 0
            for back in range(min(cards.count(state.played[seat]), REMEMBERED) - 1, -1, -1):
                played = recall(order, back)
                state.order[seat] = remember(state.order[seat], select(played == card, successor, played))
            state.played[seat] ^= card | successor


def describe_pile(view: View, piles: Piles, place: int, among: int, features: Features) -> None:
    held = piles.held[place]
    if place == UNDRAWN or not held:
        return
    stock, kind = view.stock_size, 0 if place == GONE else place_of(view, place)
    phase = (stock > 0) + (stock > 8) + (cards.count(_earlier(view)) <= view.players)
    first = _CONTEXT_ROWS * (_KINDS * (_PHASES * piles.is_forgetful + phase) + kind)
    if place == GONE:
        gone = held | _earlier(view) & ~piles.loose
        _describe_ranks(piles, held, among, cards.NONE, cards.NONE, cards.NONE, first, features)
        features.note(first + SEVENS_BY_PHASE + 7 * cards.count(gone & SEVENS) + min(cards.count(gone) // 4, 6))
        return
    remembered = select(piles.is_forgetful, view.trick, cards.ALL)
    last, before = recent(view, place) & remembered, recent(view, place, 1) & remembered
    _describe_ranks(piles, held, among, last, before, view.leads & view.played[place] & remembered, first, features)
    sevens, points, deed = _up_to(held & SEVENS, 2), _up_to(held & POINT_CARDS, 3), _deed(view, place, last)
    is_long = cards.count(view.trick) >= view.players
    features.note(first + TAKERS + 2 * (3 * (3 * deed + sevens) + _up_to(held & view.led, 2)) + is_long)
    features.note(first + DISCARDABLE + 3 * (3 * deed + _up_to(held & BLANKS, 2)) + min(points, 2))
    if last:
        how = 2 * class_of(last) + (last & view.leads != 0)
        features.note(first + AFTER_LAST_CARD + 4 * (3 * how + sevens) + points)


def _describe_ranks(
    piles: Piles, held: int, among: int, last: int, before: int, leads: int, first: int, features: Features
) -> None:
    """Notes how many of each rank's loose cards a pile has, and whether its seat has played that rank."""
    among &= piles.loose
    while among:
        rank = cards.rank_of(among)
        history = (last & rank != 0) + 2 * (before & rank != 0) + 4 * (leads & rank != 0)
        counts = 5 * (5 * class_of(rank) + cards.count(held & rank)) + cards.count(piles.loose & rank)
        features.note(first + RANK + 8 * counts + history)
        among &= ~rank


def _deed(view: View, seat: int, last: int) -> int:
    """Returns what a seat has done in this trick, and whether that has points and is held by its side."""
    if not last & view.trick:
        return 0
    thrown = 3 + (last & POINT_CARDS != 0)
    card = select(last & view.leads, 0, select(last & view.led, 1, select(last & SEVENS, 2, thrown)))
    is_ahead = (seat ^ view.holder) & side_mask_for(view.rules) == 0
    return 1 + 2 * (2 * card + (view.trick & ~last & POINT_CARDS != 0)) + is_ahead


def _up_to(some: int, most: int) -> int:
    return min(cards.count(some), most)
