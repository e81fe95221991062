"""What makes hidden Sedma cards likely to lie where they do."""

from simcards import cards
from simcards.ai.beliefs import GONE, UNDRAWN, Piles
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import MAX_SEATS
from simcards.core.streams import Rng, draw_below
from simcards.games.sedma.deeds import DEEDS, ROUNDS, card_in, deed_in, led_in, recall_deeds, rounds_among
from simcards.games.sedma.moves import recent, unseen
from simcards.games.sedma.perception import CLASSES, class_of, place_of
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS
from simcards.games.sedma.sampling import sample, stack_deck
from simcards.games.sedma.state import REMEMBERED, State, recall, remember
from simcards.games.sedma.view import View
from simcards.jit.bits import select

__all__ = ["BELIEF_ROWS", "describe_pile", "forgotten", "gather", "lay_out", "may_swap", "sample", "unseen"]

_PHASES = 4
_KINDS = 4  # of pile: the earlier tricks, or a hand by its place

# These have a row for each kind of view, phase and pile.
_pile_rows = RowAllocator(0)
RANK = _pile_rows.take(CLASSES * 5 * 5 * 8)
SEVENS_BY_PHASE = _pile_rows.take(5 * 7)
# These have one for each kind of view and deed, and tell of the cards that the seat kept or has drawn since.
_deed_rows = RowAllocator(0)
TAKERS = _deed_rows.take(4 * 3)
DISCARDABLE = _deed_rows.take(4 * 4)
SAME_RANK = _deed_rows.take(4 * 4)
_PILE_ROWS, _DEED_ROWS = _pile_rows.count, _deed_rows.count
_FIRST_DEED = 2 * _PHASES * _KINDS * _PILE_ROWS
BELIEF_ROWS = _FIRST_DEED + 2 * DEEDS * _DEED_ROWS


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
    recall_deeds(view, rounds_among(view, _ordered(view, piles)), piles.clues)


def _ordered(view: View, piles: Piles) -> int:
    """Returns the cards whose order of play is known, if they have been played."""
    return select(piles.is_forgetful, view.trick, cards.ALL)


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
    first = _PILE_ROWS * (_KINDS * (_PHASES * piles.is_forgetful + phase) + kind)
    if place == GONE:
        gone = held | _earlier(view) & ~piles.loose
        _describe_ranks(piles, held, among, cards.NONE, cards.NONE, cards.NONE, first, features)
        features.note(first + SEVENS_BY_PHASE + 7 * cards.count(gone & SEVENS) + min(cards.count(gone) // 4, 6))
        return
    remembered = _ordered(view, piles)
    last, before = recent(view, place) & remembered, recent(view, place, 1) & remembered
    _describe_ranks(piles, held, among, last, before, view.leads & view.played[place] & remembered, first, features)
    for back in range(min(rounds_among(view, remembered), ROUNDS)):
        card = card_in(view, place, back)
        if card:
            _describe_deed(view, piles, place, back, held, cards.rank_of(card), features)
        held |= card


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


def _describe_deed(view: View, piles: Piles, seat: int, back: int, kept: int, rank: int, features: Features) -> None:
    """Notes what else a seat could have played in a round, when it chose a card of this rank."""
    first = _FIRST_DEED + _DEED_ROWS * (2 * deed_in(piles.clues, seat, back) + piles.is_forgetful)
    features.note(first + TAKERS + 3 * _up_to(kept & SEVENS, 3) + _up_to(kept & led_in(piles.clues, back), 2))
    features.note(first + DISCARDABLE + 4 * _up_to(kept & BLANKS, 3) + _up_to(kept & POINT_CARDS, 3))
    features.note(first + SAME_RANK + 4 * _up_to(kept & rank, 3) + _up_to((piles.loose | view.hand | kept) & rank, 3))


def _up_to(some: int, most: int) -> int:
    return min(cards.count(some), most)
