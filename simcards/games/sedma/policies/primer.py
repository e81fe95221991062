"""Rules of thumb read off `master`, and the yardstick for `handbook`. With every switch off, this is `greedy`."""

from typing import Annotated

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.sedma.moves import cheapest, is_ours, policy
from simcards.games.sedma.policies.baselines import greedy
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS
from simcards.games.sedma.view import View


@policy
def primer(
    view: View,
    rng: Rng,
    seven_before_points: Annotated[bool, "Take with a seven rather than throw the other side an ace or ten."] = True,
    save_sevens: Annotated[bool, "In a trick's first round, spend a seven only on two aces or tens."] = True,
    match_with_backup: Annotated[bool, "Match a lone led ace or ten only if you could take the trick again."] = True,
    keep_matching: Annotated[bool, "Play the led rank even when ahead, unless you have points to give."] = True,
    throw_high: Annotated[bool, "Throw away a king or queen before a nine or eight, which beginners lead."] = True,
    feed_safely: Annotated[bool, "Give your partner an ace or ten only if they led, or you could take too."] = True,
    lead_points: Annotated[bool, "In pairs, lead an ace or ten if you have a seven and at most one plain card."] = True,
    keep_pairs: Annotated[bool, "Playing alone, give up a single ace or ten before one of a pair."] = True,
) -> int:
    """Follows a few rules of thumb that need no memory."""
    points, sevens, blanks = view.hand & POINT_CARDS, view.hand & SEVENS, view.hand & BLANKS
    match, takers = cards.lowest(view.hand & view.led), cards.count(view.hand & (view.led | SEVENS))
    if not view.trick:
        is_strong = lead_points and view.rules.pairs and sevens and cards.count(blanks) <= 1
        return cheapest(cards.either(cards.repeated(points), points)) if is_strong and points else greedy(view, rng)
    if view.can_stop:
        return match if keep_matching and match & ~SEVENS else greedy(view, rng)

    thrown = cards.highest(blanks) if throw_high and blanks else cheapest(view.hand)
    if keep_pairs and thrown & POINT_CARDS and not view.rules.pairs:
        thrown = cards.lowest(cards.either(points & ~cards.repeated(points), points))
    if is_ours(view, view.holder):
        is_risky = feed_safely and not is_ours(view, view.leader) and not takers
        if not points:
            return match if keep_matching and match & BLANKS else thrown
        return thrown if is_risky else cards.lowest(points)
    at_stake = cards.count(view.trick & POINT_CARDS)
    is_bait = match_with_backup and match & POINT_CARDS and at_stake == takers == 1 and blanks
    if match and not is_bait:
        return match
    price = 2 if save_sevens and cards.count(view.trick) < view.players else 1
    is_worth_a_seven = at_stake >= price or (seven_before_points and thrown & POINT_CARDS != 0)
    return cards.lowest(sevens) if sevens and is_worth_a_seven else thrown
