"""A card-counting Sedma player, with a switch for each of its ideas.

Most choices here are `select`s and not `if`s, because the processor can't predict them.
"""

from typing import Annotated

from simcards import cards
from simcards.core.parameters import Range
from simcards.core.streams import Rng
from simcards.games.sedma.moves import STOP, cheapest, cheapest_take, is_ours, policy
from simcards.games.sedma.policies.burning import mind_burns
from simcards.games.sedma.policies.counting import (
    expected_in_a_hand,
    hardest_to_match,
    has_the_last_word,
    outstanding,
    prefer,
    ranks_in,
)
from simcards.games.sedma.policies.signals import read, send
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS, Continuation
from simcards.games.sedma.view import View
from simcards.jit.bits import select

MAJORITY = 50  # of a deal's points


@policy
def expert(
    view: View,
    rng: Rng,
    count_cards: Annotated[bool, "remembers the cards of earlier tricks"] = True,
    save_sevens: Annotated[bool, "spends a seven only on a trick that is worth it"] = True,
    safe_leads: Annotated[bool, "leads ranks that are hard to take, and points only when it can defend them"] = True,
    feed_partner: Annotated[bool, "gives aces and tens to a trick that its partner should win"] = True,
    judge_continuing: Annotated[bool, "continues for the lead or to bank points, and gives up lost fights"] = True,
    last_trick: Annotated[bool, "keeps a seven for the last trick, and cashes its points before it"] = True,
    burns: Annotated[bool, "makes burns, and denies them to the opponents"] = True,
    signals: Annotated[bool, "shows its partner a seven by the colour of its cards, and reads the same"] = True,
    lead_bar: Annotated[float, Range(-2, 6), "how strong a hand must be to lead an ace or ten"] = 0.874,
    lead_backup: Annotated[float, Range(0, 4), "strength from each further card that would take that lead"] = 0.936,
    lead_clutter: Annotated[float, Range(0, 3), "strength from each point card that waits in the hand"] = 0.338,
    lead_late: Annotated[float, Range(-1, 3), "strength added by last_trick once the stock is gone"] = 0.61,
    partner_help: Annotated[float, Range(-1, 3), "strength added by having a partner"] = 0.18,
    seven_price: Annotated[float, Range(-1, 6), "what a trick must be worth, in point cards, to get a seven"] = 3.28,
    seven_backup: Annotated[float, Range(0, 4), "worth added by each further taking card in the hand"] = 3.4,
    seven_risk: Annotated[float, Range(0, 4), "worth lost for each taking card expected in another hand"] = 3.26,
    seven_fight: Annotated[float, Range(0, 4), "worth added for the leader, and again after the first round"] = 3.66,
    seven_decider: Annotated[float, Range(0, 6), "worth added if the trick could decide the deal"] = 4.43,
    signal_trust: Annotated[float, Range(0, 3), "worth added if the partner shows a seven, and lost if not"] = 0.591,
) -> int:
    """Counts cards, saves its sevens, leads what is hard to take, and works with its partner."""
    out = outstanding(view, count_cards)
    signalling = signals & (view.rules.pairs != 0)
    endgame = last_trick & (view.stock_size == 0)
    # In tricks of one round there are no fights, so cards in reserve defend nothing.
    one_round = view.rules.continuation == Continuation.NEVER

    if not view.trick:
        if not safe_leads:
            move = _longest_rank(view)
        elif one_round:
            sure_points = select(out & SEVENS, cards.NONE, view.hand & POINT_CARDS & ~ranks_in(out))
            move = cheapest(cards.either(sure_points, view.hand))
        else:
            # A point card that waits too long is stranded in the last trick, where sevens are kept for it.
            bar = lead_bar - lead_late * endgame - partner_help * view.rules.pairs
            move = _safe_lead(view, out, bar, lead_backup, lead_clutter)
    else:
        if save_sevens and not one_round:
            worth = _worth_of_taking(view, out, seven_backup, seven_risk, seven_fight, seven_decider)
            if signalling:
                worth += signal_trust * read(view, out)
            is_worth_a_seven = worth > seven_price
        else:
            is_worth_a_seven = view.trick & POINT_CARDS != 0
        keeps_sevens = (view.trick & POINT_CARDS == 0) & (one_round | (endgame & _needs_its_seven_next(view)))
        spare_seven = select(keeps_sevens, cards.NONE, cards.lowest(view.hand & SEVENS))
        ahead = is_ours(view, view.holder)
        # Even a trick without points is worth a card of the led rank, since its winner leads. A side that is ahead
        # plays one only to bank its points.
        match = cards.lowest(view.hand & view.led & select(ahead, POINT_CARDS, ~SEVENS))
        take = cards.either(match, select(ahead | (not is_worth_a_seven), cards.NONE, spare_seven))
        if view.can_stop:
            move = take if judge_continuing else _continue_for_points(view)
        else:
            wanted = select(ahead, select(feed_partner, cards.either(match, _gift(view, out)), cards.NONE), take)
            move = cards.either(wanted, _throw(view, out, select(ahead, cards.NONE, spare_seven)))

    if burns:
        move = mind_burns(view, out, move)
    return send(view, move) if signalling else move


def _longest_rank(view: View) -> int:
    """Returns the card that `greedy` would lead."""
    return cheapest(cards.either(cards.repeated(view.hand & ~SEVENS), view.hand))


def _continue_for_points(view: View) -> int:
    """Returns the choice that `greedy` would make between continuing and stopping."""
    return select(is_ours(view, view.holder) | (view.trick & POINT_CARDS == 0), STOP, cheapest_take(view))


def _safe_lead(view: View, out: int, bar: float, backup: float, clutter: float) -> int:
    """Returns a point card that it can defend, else a blank, else a seven rather than points that it would lose."""
    points = view.hand & POINT_CARDS
    point = cards.lowest(hardest_to_match(points, out))
    takers = cards.rank_of(point) | SEVENS
    strength = backup * (cards.count(view.hand & takers) - 1) + clutter * cards.count(points)
    is_safe = (strength - expected_in_a_hand(view, out, takers) > bar) | (out & takers == 0)
    quiet = cards.lowest(cards.either(hardest_to_match(view.hand & BLANKS, out), view.hand & SEVENS))
    return select((is_safe & (point != 0)) | (quiet == 0), point, quiet)


def _worth_of_taking(view: View, out: int, backup: float, risk: float, fight: float, decider: float) -> float:
    """Returns the trick's point cards, adjusted for the chance of keeping it and for the state of the deal."""
    takers = view.led | SEVENS
    at_stake = cards.count(view.trick & POINT_CARDS)
    a, b, c, d = view.points
    decides = (at_stake > 0) & (max(a, b, c, d) + 10 * at_stake >= MAJORITY)
    return (
        at_stake
        + backup * (cards.count(view.hand & takers) - 1)
        - risk * expected_in_a_hand(view, out, takers)
        + fight * (int(view.can_stop) + int(cards.count(view.trick) > view.players))
        + decider * decides
    )


def _needs_its_seven_next(view: View) -> bool:
    """Returns whether the next trick is the last, and the hand has just one seven for the two."""
    return (cards.count(view.hand) == 2) & (cards.count(view.hand & SEVENS) == 1)


def _spare_point(view: View) -> int:
    """Returns a point card, and not one of a pair if it can be helped: a pair makes a strong lead."""
    points = view.hand & POINT_CARDS
    return cards.highest(prefer(points, ~cards.repeated(points)))


def _gift(view: View, out: int) -> int:
    """Returns a point card for the partner's trick, unless an opposing leader may take again unanswered."""
    takers = view.led | SEVENS
    should_hold = is_ours(view, view.leader) | (view.hand & takers != 0) | (out & takers == 0)
    return select(should_hold | has_the_last_word(view), _spare_point(view), cards.NONE)


def _throw(view: View, out: int, seven: int) -> int:
    """Returns the blank that it will miss least. With none, it would rather take with `seven` than give points."""
    # The blanks to keep are those that may match a lead: of different ranks, still about, and low, as most leads are.
    blank = cards.highest(hardest_to_match(prefer(view.hand & BLANKS, view.led), out))
    return cards.either(cards.either(blank, seven), cards.either(_spare_point(view), cards.lowest(view.hand)))
