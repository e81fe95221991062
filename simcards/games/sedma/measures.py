"""The numbers that sentences about Sedma are tests of. `ai.obeying.Measures` says what each function is for."""

from enum import IntEnum

from simcards import cards
from simcards.ai.obeying import NOT_NOW
from simcards.ai.perception import Choices, offer_if
from simcards.core.vocabulary import marks
from simcards.games.sedma.moves import STOP, is_legal, is_ours, partner, recent, unseen
from simcards.games.sedma.rules import CARD_POINTS, POINT_CARDS, SEVENS
from simcards.games.sedma.view import View
from simcards.jit.bits import select

__all__ = [
    "ceiling", "distance", "is_going_round", "is_legal", "next_move", "of_move", "of_position", "propose", "with_hand",
]  # fmt: skip

# These mark a kind of card as only those of the led rank, those that take, those held twice or more, or the others.
OF_LED_RANK, TAKING, PAIRED, SINGLE = marks(4)


class Position(IntEnum):
    STOCK = 0
    HAND = 1
    TRICK = 2
    TRICK_POINTS = 3
    LED_CARD = 4
    PLAYED = 5
    UNSEEN = 6
    PARTNERS_LAST = 7
    PLAYERS = 8
    ROUND = 9
    STILL_TO_PLAY = 10  # in this round
    OUR_POINTS = 11
    THEIR_POINTS = 12
    HOLDER = 13  # as a Who
    LEADER = 14
    NOT_PLAYED = 15
    PARTNERS = 16


class Who(IntEnum):
    NOBODY = 0
    ME = 1
    PARTNER = 2
    OPPONENT = 3


class Move(IntEnum):
    """Each is how many cards of a kind the move has: 1 or 0."""

    PLAYED = 0
    LED = 1
    LED_HIGHEST = 2
    LED_LOWEST = 3
    TAKEN_WITH = 4
    CONTINUED_WITH = 5
    FOLLOWED_WITH = 6
    THROWN = 7
    THROWN_HIGHEST = 8
    THROWN_LOWEST = 9
    FED = 10  # to a trick that the partner holds


def of_position(view: View, measure: int, kind: int) -> int:
    among, in_trick = _meant(view, kind), cards.count(view.trick)
    if measure == Position.STOCK:
        return view.stock_size
    if measure == Position.HAND:
        return cards.count(view.hand & among)
    if measure == Position.TRICK:
        return cards.count(view.trick & among)
    if measure == Position.TRICK_POINTS:
        return CARD_POINTS * cards.count(view.trick & POINT_CARDS)
    if measure == Position.LED_CARD:
        return cards.count(view.trick & view.leads & among)
    if measure == Position.PLAYED:
        return cards.count((view.played[0] | view.played[1] | view.played[2] | view.played[3]) & among)
    if measure == Position.UNSEEN:
        return cards.count(unseen(view) & among)
    if measure == Position.NOT_PLAYED:
        return cards.count((unseen(view) | view.hand | view.partner_hand) & among)
    if measure == Position.PARTNERS:
        return int(partner(view) != view.seat)
    if measure == Position.PARTNERS_LAST:
        return cards.count(recent(view, partner(view)) & among) * view.rules.pairs
    if measure == Position.PLAYERS:
        return view.players
    if measure == Position.ROUND:
        return 1 + in_trick // view.players
    if measure == Position.STILL_TO_PLAY:
        return view.players - 1 - in_trick % view.players
    if measure == Position.OUR_POINTS:
        return view.points[view.seat]
    if measure == Position.THEIR_POINTS:
        most = 0
        for seat in range(view.players):
            most = max(most, select(is_ours(view, seat), 0, view.points[seat]))
        return most
    seat = select(measure == Position.HOLDER, view.holder, view.leader)
    who = select(seat == view.seat, int(Who.ME), select(is_ours(view, seat), int(Who.PARTNER), int(Who.OPPONENT)))
    return who * (in_trick > 0)


def of_move(view: View, move: int, measure: int, kind: int) -> int:
    among, takers = _meant(view, kind), view.led | SEVENS
    if measure == Move.PLAYED:
        is_now = True
    elif measure == Move.FED:
        is_now = view.trick != 0 and view.holder != view.seat and is_ours(view, view.holder)
    elif measure <= Move.LED_LOWEST:
        is_now = not view.trick
    elif measure <= Move.CONTINUED_WITH:
        is_now, among = view.trick != 0 and (view.can_stop or measure == Move.TAKEN_WITH), among & takers
    else:
        is_now = view.trick != 0 and not view.can_stop
        among &= select(measure == Move.FOLLOWED_WITH, cards.ALL, ~takers)
    if measure == Move.LED_HIGHEST or measure == Move.THROWN_HIGHEST:
        among &= cards.rank_of(cards.highest(view.hand & among))
    if measure == Move.LED_LOWEST or measure == Move.THROWN_LOWEST:
        among &= cards.rank_of(view.hand & among)
    return select(is_now, cards.count(move & among), NOT_NOW)


def ceiling(view: View, measure: int, kind: int) -> int:
    return int(view.legal & _meant(view, kind) != 0)


def is_going_round(view: View) -> bool:
    return False


def propose(view: View, choices: Choices) -> None:
    """Lists every legal move."""
    for card in cards.each(view.legal):
        offer_if(True, choices, card)
    offer_if(view.can_stop, choices, STOP)


def next_move(view: View, move: int) -> int:
    """Returns no move, since every legal one was proposed."""
    return NOT_NOW


def distance(view: View, one: int, other: int) -> int:
    """Counts whether they take first, then whether they are sevens or points, and then their ranks."""
    takers = select(view.trick, view.led | SEVENS, cards.NONE)
    apart = 4 * ((one & takers != 0) != (other & takers != 0))
    apart += 2 * ((one & SEVENS != 0) != (other & SEVENS != 0))
    apart += (one & POINT_CARDS != 0) != (other & POINT_CARDS != 0)
    return 16 * apart + abs(cards.rank(one) - cards.rank(other))


def with_hand(view: View, hand: int) -> View:
    """Returns the view with only these cards in hand. The others count as the partner's, and not an opponent's."""
    return View(
        hand, view.legal & hand, view.trick, view.led, view.leads, view.can_stop, view.seat, view.players,
        view.stock_size, view.leader, view.holder, view.played, view.order, view.points, view.match_score,
        view.deals_played, view.rules, view.partner_hand | view.hand & ~hand,
    )  # fmt: skip


def _meant(view: View, kind: int) -> int:
    among = kind & cards.ALL & select(kind & OF_LED_RANK, view.led, cards.ALL)
    among &= select(kind & TAKING, view.led | SEVENS, cards.ALL)
    if kind & (PAIRED | SINGLE):
        among &= select(kind & PAIRED, cards.repeated(view.hand), ~cards.repeated(view.hand))
    return among
