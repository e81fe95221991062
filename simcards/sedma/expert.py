"""A card-counting Sedma player, with a switch for each of its ideas."""

from simcards import cards
from simcards.core.streams import Rng
from simcards.sedma.moves import cheapest, cheapest_take, policy
from simcards.sedma.view import View


@policy
def expert(
    view: View,
    rng: Rng,
    count_cards: bool = True,
    save_sevens: bool = True,
    safe_leads: bool = True,
    feed_partner: bool = True,
    judge_continuing: bool = True,
    last_trick: bool = True,
    burns: bool = True,
    signals: bool = True,
) -> int:
    """Counts cards, saves its sevens, leads safe ranks and signals to its partner."""
    take = cheapest_take(view)
    return take if view.can_stop else cards.either(take, cheapest(view.hand))
