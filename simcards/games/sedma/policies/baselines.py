"""The baseline policies, which never change."""

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.sedma.moves import STOP, cheapest, cheapest_take, is_ours, policy
from simcards.games.sedma.rules import POINT_CARDS, SEVENS
from simcards.games.sedma.view import View
from simcards.jit.bits import select


@policy
def random(view: View, rng: Rng) -> int:
    """Makes any legal move, stopping included, with equal chance."""
    return rng.card_or_none(view.legal) if view.can_stop else rng.card(view.legal)


@policy
def greedy(view: View, rng: Rng) -> int:
    """Leads its longest rank, takes what it can, and gives points to a trick that its side holds."""
    if not view.trick:
        # Among four cards, a repeated rank is always a longest one.
        return cheapest(cards.either(cards.repeated(view.hand & ~SEVENS), view.hand))
    ahead = is_ours(view, view.holder)
    if view.can_stop:
        return select(ahead | (view.trick & POINT_CARDS == 0), STOP, cheapest_take(view))
    wanted = select(ahead, cards.lowest(view.hand & POINT_CARDS), cheapest_take(view))
    return cards.either(wanted, cheapest(view.hand))
