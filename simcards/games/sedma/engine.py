"""Sedma: win the aces and tens.

Suits mean nothing. A card of the led rank, or a seven, takes the trick, and a leader who can take again may make
everybody play another round. Four of a rank in one trick burn the deal.
"""

from enum import IntEnum

from simcards import cards
from simcards.core.game import FINISHED, LEGAL, PLAYING, UNUSUAL
from simcards.core.streams import Rng, shuffle_into
from simcards.games.sedma.rules import (
    CARD_POINTS,
    HAND_SIZE,
    POINT_CARDS,
    SEVENS,
    Burn,
    Continuation,
    last_trick_points,
    most_points,
    pack_for,
)
from simcards.games.sedma.scoring import begin_game, deal_score, score, settle
from simcards.games.sedma.state import SEATS, State, recall, remember
from simcards.jit.bits import select

__all__ = ["begin_game", "deal", "deal_score", "fault", "score", "settle", "shuffle", "step"]


class Fault(IntEnum):
    NOT_HELD = 1
    SEVERAL_CARDS = 2
    MUST_PLAY = 3
    DOES_NOT_TAKE = 4


def shuffle(state: State, rng: Rng) -> None:
    shuffle_into(state.deck, pack_for(state.players, state.rules), rng)


def deal(state: State) -> None:
    deck = state.deck
    for seat in range(state.players):
        top = HAND_SIZE * seat
        state.hands[seat] = deck[top] | deck[top + 1] | deck[top + 2] | deck[top + 3]
    for seat in range(SEATS):
        state.played[seat] = state.order[seat] = state.points[seat] = 0
    state.drawn = HAND_SIZE * state.players
    state.leads = state.takers = 0
    state.end = PLAYING
    _begin_trick(state, state.opener)


def can_stop(state: State) -> bool:
    return state.seat == state.leader and state.trick != cards.NONE


def is_trick_over(state: State) -> bool:
    return state.trick == cards.NONE or state.end != PLAYING


def playable(state: State) -> int:
    hand = state.hands[state.seat]
    return hand & (state.led | SEVENS) if can_stop(state) else hand


def fault(state: State, move: int) -> int:
    if move & ~state.hands[state.seat]:
        return Fault.NOT_HELD
    if move & (move - 1):
        return Fault.SEVERAL_CARDS
    if can_stop(state):
        return Fault.DOES_NOT_TAKE if move & ~(state.led | SEVENS) else LEGAL
    return LEGAL if move else Fault.MUST_PLAY


def step(state: State, move: int) -> None:
    if move:
        seat = state.seat
        _play(state, seat, move)
        if _burns(state, seat, cards.rank_of(move)):
            _burn(state, seat)
            return
        state.seat = _left_of(state, seat)
        if state.seat != state.leader or _may_continue(state):
            return
    _finish_trick(state)


def _left_of(state: State, seat: int) -> int:
    return select(seat + 1 == state.players, 0, seat + 1)


def _play(state: State, seat: int, card: int) -> None:
    if not state.trick:
        state.led = cards.rank_of(card)
        state.leads |= card
    state.trick |= card
    state.holder = select(card & (state.led | SEVENS), seat, state.holder)
    state.hands[seat] ^= card
    state.played[seat] |= card
    state.order[seat] = remember(state.order[seat], card)


def _may_continue(state: State) -> bool:
    if state.rules.continuation == Continuation.NEVER:
        return False
    if state.rules.continuation == Continuation.BEHIND and (state.holder ^ state.leader) & state.side_mask == 0:
        return False
    return state.hands[state.leader] & (state.led | SEVENS) != cards.NONE


def _burns(state: State, seat: int, rank: int) -> bool:
    if rank & ~state.trick or state.rules.burn == Burn.OFF:
        return False
    if state.rules.burn == Burn.IN_A_ROW:
        return _last_four(state, seat) == rank
    partner = seat ^ 2 if state.rules.burn == Burn.SIDE and state.rules.pairs else seat
    return rank & ~(state.played[seat] | state.played[partner]) == cards.NONE


def _last_four(state: State, seat: int) -> int:
    last = cards.NONE
    for back in range(4):
        last |= recall(state.order[(seat - back) % state.players], back // state.players)
    return last


def _burn(state: State, seat: int) -> None:
    for side in range(SEATS):
        state.points[side] = 0
    state.points[seat & state.side_mask] = most_points(state.rules)
    state.holder, state.end = seat, UNUSUAL


def _finish_trick(state: State) -> None:
    winner = state.holder
    side = winner & state.side_mask
    state.points[side] += CARD_POINTS * cards.count(state.trick & POINT_CARDS)
    state.takers |= 1 << side
    upto = min(state.drawn + cards.count(state.trick), state.deck_size)
    while state.drawn < upto:
        _draw_round(state, winner)
    _begin_trick(state, winner)
    if not state.hands[winner]:
        state.points[side] += last_trick_points(state.rules)
        state.end = FINISHED


def _draw_round(state: State, first: int) -> None:
    seat, drawn = first, state.drawn
    while True:  # LLVM would unroll a counted loop, whose ragged ends are then mispredicted
        state.hands[seat] |= state.deck[drawn]
        seat, drawn = _left_of(state, seat), drawn + 1
        if seat == first:
            break
    state.drawn = drawn


def _begin_trick(state: State, leader: int) -> None:
    state.trick = state.led = cards.NONE
    state.seat = state.leader = state.holder = leader
