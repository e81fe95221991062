"""Two ways to play that anybody who has sat at a Musta Maija table will know."""

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.maija.moves import cheapest_attack, cheapest_defence, maija_attack, policy
from simcards.games.maija.policies.baselines import SAVERS_PATIENCE
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import select

HONOURS = cards.above(cards.parse("10S"))


@policy
def cautious(view: View, rng: Rng) -> int:
    """Keeps its jacks and better while the stock lasts: it neither leads them in a bunch nor trumps with them."""
    kept = select((view.stock_size > 0) & (view.idle < SAVERS_PATIENCE), HONOURS, cards.NONE)
    if view.table:
        return cheapest_defence(view.table, view.hand, view.trumps & ~kept)
    if view.hand & MAIJA:
        return MAIJA
    attack = cheapest_attack(view)
    return cards.either(attack & ~kept, cards.lowest(attack))


@policy
def aggressive(view: View, rng: Rng) -> int:
    """Attacks with the top of its longest suit, trumps included, and beats all that it can."""
    if view.table:
        return cheapest_defence(view.table, view.hand, view.trumps)
    longest = cards.NONE
    for suit in cards.SUITS:
        held = view.hand & suit
        longest = select(cards.count(held) > cards.count(longest), held, longest)
    # Top cards that nobody can beat would go round for ever.
    attack = select(view.idle < SAVERS_PATIENCE, cards.highest_n(longest, view.limit), cheapest_attack(view))
    return select(view.hand & MAIJA, maija_attack(view), attack)
