"""Building blocks for Sedma policies."""

from simcards import cards
from simcards.core.policy import Decorator
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS, pack_for
from simcards.games.sedma.state import REMEMBERED, recall, side_mask_for
from simcards.games.sedma.view import View
from simcards.jit.bits import select, widened

STOP = cards.NONE

policy = Decorator("sedma")


def legal_moves(view: View) -> list[int]:
    """Returns every legal move, STOP included when it is one."""
    moves = [card for card in cards.each(view.legal)]  # noqa: C416 (list() of it doesn't compile)
    if view.can_stop:
        moves.append(STOP)
    return moves


def is_legal(view: View, move: int) -> bool:
    """Returns whether the player may make this move now."""
    move = widened(move)
    return view.can_stop if move == STOP else move & view.legal == move and cards.count(move) == 1


def unseen(view: View) -> int:
    """Returns the cards whose place the player doesn't know: in other hands or in the stock."""
    a, b, c, d = view.played
    return pack_for(view.players, view.rules) & ~(view.hand | view.partner_hand | a | b | c | d)


def partner(view: View) -> int:
    """Returns the partner's seat, or the player's own when playing alone."""
    return view.seat ^ 2 * view.rules.pairs


def is_ours(view: View, seat: int) -> bool:
    """Returns whether that seat is the player's own or the partner's."""
    return (seat ^ view.seat) & side_mask_for(view.rules) == 0


def recent(view: View, seat: int, back: int = 0) -> int:
    """Returns the card that a seat played last, or up to nine cards before that, or NONE if there is none."""
    return recall(view.order[seat], widened(back))


def sides_with_tricks(view: View) -> int:
    """Returns a bit for each side that has won a trick. It has then scored, or led a card that wasn't its first."""
    a, b, c, d = view.played
    mask = side_mask_for(view.rules)
    sides = int((a | b | c | d) != view.trick) << (view.leader & mask)
    for seat in range(view.players):
        later = cards.NONE
        for back in range(min(cards.count(view.played[seat]) - 1, REMEMBERED)):
            later |= recall(view.order[seat], back)
        sides |= int(view.points[seat] > 0 or later & view.leads != 0) << (seat & mask)
    return sides


def cheapest(among: int) -> int:
    """Returns the lowest blank, else the lowest point card, else the lowest seven."""
    return cards.lowest(cards.either(among & BLANKS, cards.either(among & POINT_CARDS, among)))


def cheapest_take(view: View) -> int:
    """Returns the lowest card of the led rank, else the lowest seven if the trick has points, else NONE."""
    sevens = select(view.trick & POINT_CARDS, view.hand & SEVENS, cards.NONE)
    return cards.lowest(cards.either(view.hand & view.led, sevens))
