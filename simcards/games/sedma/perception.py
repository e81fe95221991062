"""What a Sedma network is told. Suits mean nothing, and ranks count only as sevens, point cards or blanks."""

from simcards import cards
from simcards.compiling.bits import select
from simcards.games.sedma.moves import STOP, recent, unseen
from simcards.games.sedma.rules import POINT_CARDS, SEVENS
from simcards.games.sedma.state import State
from simcards.games.sedma.view import View
from simcards.learning.contract import Features, Rows, note
from simcards.search.candidates import Candidates, add

SIGNATURE = "5148a330e66fd6f6d807"
RANKS = tuple(cards.of_rank(rank) for rank in range(7, 15))
CLASSES = 3
LEADING, MATCHING, TRUMPING, THROWING = range(4)

_rows = Rows()
# The view. Other seats are counted clockwise from the player's.
LEADER_AND_HOLDER = _rows.take(4 * 4)
STOCK = _rows.take(25)
SCORES = _rows.take(10 * 10)
SCORE_OF = _rows.take(4 * 10)
AT_STAKE = _rows.take(9)
DECISIVE = _rows.take(4)
HAND_SIZE = _rows.take(5)
LED_AND_ROUND = _rows.take((CLASSES + 1) * 5)
TAKERS_OUT = _rows.take(5 * 5)
TAKERS_HELD = _rows.take(5 * 5)
POINTS_OUT = _rows.take(9)
RANK = _rows.take(CLASSES * 5 * 5 * 2)
RECENT_CARD = _rows.take(3 * 2 * CLASSES * 8 * 3)
SEVENS_PLAYED = _rows.take(3 * 5)
LED_RANK_PLAYED = _rows.take(3 * 5 * 2)
PARTNERS_TAKERS = _rows.take(5 * 5)
PARTNERS_RANK = _rows.take(CLASSES * 5 * 5 * 5)
# A move.
STOPPING = _rows.take(1)
PLAY = _rows.take(4 * CLASSES)
PLAY_AND_RANK = _rows.take(4 * CLASSES * 5 * 5)
PLAY_AND_STAKE = _rows.take(4 * 9)
TAKERS_LEFT = _rows.take(4 * 9)
PLAY_AND_PARTNER = _rows.take(4 * CLASSES * 5)
ACTOR_ROWS = _rows.count
# Hidden cards.
OTHERS_TAKERS = _rows.take(3 * 5 * 5)
OTHERS_RANK = _rows.take(3 * CLASSES * 5 * 5)
NEXT_DRAWS = _rows.take(4 * CLASSES)
CRITIC_ROWS = _rows.count


def propose(view: View, candidates: Candidates) -> None:
    left = view.legal
    while left:
        add(candidates, cards.lowest(left))
        left &= ~cards.rank_of(left)
    if view.can_stop:
        add(candidates, STOP)


def describe_view(view: View, features: Features) -> None:
    out, count, hand, led = unseen(view), cards.count, view.hand, view.led
    ours, theirs = view.points[view.seat] // 10, view.points[_seat(view, 1)] // 10
    at_stake = count(view.trick & POINT_CARDS)
    note(features, LEADER_AND_HOLDER + 4 * _place(view, view.leader) + _place(view, view.holder))
    note(features, STOCK + view.stock_size)
    note(features, SCORES + 10 * ours + theirs)
    note(features, SCORE_OF + ours)
    note(features, AT_STAKE + at_stake)
    note(features, DECISIVE + 2 * (ours + at_stake >= 5) + (theirs + at_stake >= 5))
    note(features, HAND_SIZE + count(hand))
    note(features, LED_AND_ROUND + 5 * select(led, _class(led), CLASSES) + count(view.trick) // view.players)
    note(features, TAKERS_OUT + _takers(out, led))
    note(features, TAKERS_HELD + _takers(hand, led))
    note(features, POINTS_OUT + count(out & POINT_CARDS))
    for rank in RANKS:
        note(features, RANK + 2 * (5 * (5 * _class(rank) + count(hand & rank)) + count(out & rank)) + (rank == led))
    for place in range(1, view.players):
        _describe_player(view, place, out, features)
    if view.partner_hand:
        note(features, PARTNERS_TAKERS + _takers(view.partner_hand, led))
        for rank in RANKS:
            both = 5 * (5 * _class(rank) + count(hand & rank)) + count(view.partner_hand & rank)
            note(features, PARTNERS_RANK + 5 * both + count(out & rank))


def _describe_player(view: View, place: int, out: int, features: Features) -> None:
    """What another's play gives away."""
    seat, other = _seat(view, place), place - 1
    played = view.played[seat]
    note(features, SCORE_OF + 10 * place + view.points[seat] // 10)
    note(features, SEVENS_PLAYED + 5 * other + cards.count(played & SEVENS))
    has_led_it = played & view.led & view.leads != 0
    note(features, LED_RANK_PLAYED + 2 * (5 * other + cards.count(played & view.led)) + has_led_it)
    for back in range(2):
        card = recent(view, seat, back)
        if card:
            rank = cards.rank_of(card)
            how = 4 * (card & view.leads != 0) + 2 * (card & view.trick != 0) + (rank & view.hand != 0)
            which = 8 * (CLASSES * (2 * other + back) + _class(card)) + how
            note(features, RECENT_CARD + 3 * which + min(cards.count(out & rank), 2))


def describe_move(view: View, move: int, features: Features) -> None:
    if move == STOP:
        note(features, STOPPING)
        return
    out, count, rank = unseen(view), cards.count, cards.rank_of(move)
    deed = select(view.trick, select(move & view.led, MATCHING, select(move & SEVENS, TRUMPING, THROWING)), LEADING)
    play, takers = CLASSES * deed + _class(move), cards.either(view.led, rank) | SEVENS
    note(features, PLAY + play)
    note(features, PLAY_AND_RANK + 5 * (5 * play + count(view.hand & rank)) + count(out & rank))
    note(features, PLAY_AND_STAKE + 9 * deed + count((view.trick | move) & POINT_CARDS))
    note(features, TAKERS_LEFT + 9 * count(view.hand & takers & ~move) + count(out & takers))
    if view.partner_hand:
        note(features, PLAY_AND_PARTNER + 5 * play + count(view.partner_hand & rank))


def describe_hidden(state: State, view: View, features: Features) -> None:
    for other in range(view.players - 1):
        theirs = state.hands[_seat(view, other + 1)]
        note(features, OTHERS_TAKERS + 25 * other + _takers(theirs, view.led))
        for rank in RANKS:
            if theirs & rank:
                held = 5 * (CLASSES * other + _class(rank)) + cards.count(theirs & rank)
                note(features, OTHERS_RANK + 5 * held + cards.count(view.hand & rank))
    for depth in range(min(view.stock_size, 4)):
        note(features, NEXT_DRAWS + CLASSES * depth + _class(state.deck[state.drawn + depth]))


def _class(some: int) -> int:
    return select(some & SEVENS, 0, select(some & POINT_CARDS, 1, 2))


def _takers(some: int, led: int) -> int:
    return 5 * cards.count(some & SEVENS) + cards.count(some & led)


def _seat(view: View, place: int) -> int:
    return view.seat + place - select(view.seat + place >= view.players, view.players, 0)


def _place(view: View, seat: int) -> int:
    return seat - view.seat + select(seat < view.seat, view.players, 0)
