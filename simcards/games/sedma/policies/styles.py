"""Two temperaments that are found at every Sedma table."""

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.sedma.moves import STOP, cheapest, cheapest_take, is_ours, policy
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS
from simcards.games.sedma.view import View
from simcards.jit.bits import select


@policy
def cautious(view: View, rng: Rng) -> int:
    """Leads blanks, fights only for tricks with points in them, and gives points only as the last to play."""
    if not view.trick:
        return cheapest(cards.either(cards.repeated(view.hand & BLANKS), view.hand))
    ahead = is_ours(view, view.holder)
    take = select(ahead | (view.trick & POINT_CARDS == 0), cards.NONE, cheapest_take(view))
    if view.can_stop:
        return take
    plays_last = view.leader in (view.seat + 1, view.seat + 1 - view.players)
    gift = select(ahead & plays_last, cards.lowest(view.hand & POINT_CARDS), cards.NONE)
    return cards.either(take | gift, cheapest(view.hand))


@policy
def aggressive(view: View, rng: Rng) -> int:
    """Leads its aces and tens, and fights for every trick to its last seven, points or no points."""
    points = view.hand & POINT_CARDS
    if not view.trick:
        wanted = cards.either(points, view.hand)
        return cheapest(cards.either(cards.repeated(wanted & ~SEVENS), wanted))
    ahead = is_ours(view, view.holder)
    take = cards.lowest(cards.either(view.hand & view.led, view.hand & SEVENS))
    if view.can_stop:
        return select(ahead, STOP, take)
    return cards.either(select(ahead, cards.lowest(points), take), cheapest(view.hand))
