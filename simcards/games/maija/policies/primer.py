"""Rules of thumb read off `master`, and the yardstick for `handbook`. With every switch off, this is `greedy`."""

from typing import Annotated

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.maija.moves import cheapest_attack, cheapest_defence, maija_attack, policy
from simcards.games.maija.policies.baselines import SAVERS_PATIENCE
from simcards.games.maija.policies.expert_attack import is_duel
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View


@policy
def primer(
    view: View,
    rng: Rng,
    hoard: Annotated[bool, "With two players, pick up everything until the stock is down to two cards."] = True,
    save_trumps: Annotated[bool, "Beat nothing with a trump until the stock is down to two cards."] = True,
    all_or_nothing: Annotated[bool, "If you can't beat the whole attack, pick it all up."] = True,
    shed_in_a_race: Annotated[bool, "With no stock and three or more in, beat all you can without trumps."] = True,
    longest_suit: Annotated[bool, "Attack with your longest suit other than trumps."] = True,
    run_out_with_trumps: Annotated[bool, "With only trumps left and no stock, lead as many as you may."] = True,
) -> int:
    """Follows a few rules of thumb that need no memory, and beats what it can if the same cards keep going round."""
    if view.table:
        return _defence(view, hoard and view.players == 2, save_trumps, all_or_nothing, shed_in_a_race)
    if view.hand & MAIJA:
        return maija_attack(view)
    plain = view.hand & ~view.trumps
    if not plain and run_out_with_trumps and not view.stock_size:
        return cards.lowest_n(view.hand, view.limit)
    if not (plain and longest_suit):
        return cheapest_attack(view)
    longest = plain & cards.suit_of(plain)
    for suit in cards.SUITS:
        if cards.count(plain & suit) > cards.count(longest):
            longest = plain & suit
    return cards.lowest_n(longest, view.limit)


def _defence(view: View, hoard: bool, save_trumps: bool, all_or_nothing: bool, shed_in_a_race: bool) -> int:
    most = cheapest_defence(view.table, view.hand, view.trumps)
    if view.idle >= SAVERS_PATIENCE:
        return most
    is_early, without_trumps = view.stock_size > 2, cheapest_defence(view.table, view.hand & ~view.trumps, cards.NONE)
    if is_early and hoard:
        return cards.NONE
    if is_early and save_trumps:
        most = without_trumps
    if most & view.table == view.table or not all_or_nothing:
        return most
    return without_trumps if shed_in_a_race and not view.stock_size and not is_duel(view) else cards.NONE
