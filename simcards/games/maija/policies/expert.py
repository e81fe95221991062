"""A card counter whose ideas can be switched off one by one.

While the stock lasts, a shed card is only replaced, so the expert plays for a better hand: it keeps trumps, and doesn't
mind picking up, since a long suit leaves in one attack. Then comes a race to go out, in which what counts is how many
suits a hand has and who attacks next. This file has the defence; `expert_attack` has the attack.
"""

from typing import Annotated

from simcards import cards
from simcards.core.parameters import Range
from simcards.core.streams import Rng
from simcards.games.maija.moves import cheapest_defence, is_time_for_maija, maija_attack, policy
from simcards.games.maija.policies.baselines import HideUntil
from simcards.games.maija.policies.expert_attack import (
    building_attack,
    draws_trump_card,
    is_duel,
    likely_hand,
    racing_attack,
)
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import select


@policy
def expert(
    view: View,
    rng: Rng,
    hide_until: HideUntil = 52,
    track_maija: Annotated[bool, "uses what it knows of who holds Maija"] = True,
    count_cards: Annotated[bool, "remembers the discards, and who picked up which cards"] = True,
    save_trumps: Annotated[bool, "spends no good trump early, and none on an attack that it can't beat in full"] = True,
    pick_up: Annotated[bool, "picks up by choice: trumps early on, and attacks that it can't beat in full"] = True,
    size_attacks: Annotated[bool, "shortens an endgame attack that would help the defender out"] = True,
    time_draws: Annotated[bool, "prefers a move after which it draws the face-up trump"] = True,
    avoid_stalemates: Annotated[bool, "changes its play when the same cards keep going round"] = True,
    save_until: Annotated[int, Range(0, 20), "stops saving and collecting trumps at this size of stock"] = 2,
    good_trump: Annotated[int, Range(2, 15), "the lowest rank of trump that is worth saving; 14 is the ace"] = 2,
    good_card: Annotated[int, Range(2, 15), "the lowest rank that it keeps when it can't beat a whole attack"] = 15,
    length_weight: Annotated[int, Range(0, 15), "how many ranks higher it will attack to shed one more card"] = 6,
    escort_weight: Annotated[int, Range(0, 30), "how many ranks higher it will attack to keep spades for Maija"] = 17,
    near_out: Annotated[int, Range(0, 6), "in a duel, shortens an attack that leaves at most this many cards"] = 2,
    patience: Annotated[int, Range(1, 20), "how many idle attacks it takes to change its play"] = 3,
) -> int:
    """Counts cards, builds a strong hand while the stock lasts, and then races to go out."""
    if view.table:
        if avoid_stalemates & (view.idle >= patience):
            return cheapest_defence(view.table, view.hand, view.trumps)
        return defence(view, save_trumps, pick_up, time_draws, save_until, good_trump, good_card)
    if is_time_for_maija(view, hide_until):
        return maija_attack(view)
    if avoid_stalemates & (view.idle >= 2 * patience):
        # Beating all it can hasn't helped, so the attacks themselves must be what repeats.
        return rng.card(view.hand & ~MAIJA)
    if view.stock_size:
        return building_attack(view, time_draws, length_weight, escort_weight)
    return racing_attack(view, likely_hand(view, track_maija, count_cards), size_attacks, near_out)


def defence(
    view: View, save_trumps: bool, pick_up: bool, time_draws: bool, save_until: int, good_trump: int, good_card: int
) -> int:
    """Returns a defence of everything if that is cheap, since it wins the attack. Less is seldom worth a card."""
    table, suit, early = view.table, cards.suit_of(view.table), view.stock_size > save_until
    most = cheapest_defence(table, view.hand, view.trumps)
    beaters = most & view.hand

    too_dear = save_trumps & early & (beaters & ~suit >= first_of_rank(good_trump))
    collecting = pick_up & early & (suit == view.trumps)
    # The face-up trump repays any lower ones that are spent on making room for it.
    size_after = cards.count(view.hand ^ beaters)
    repaid = time_draws & draws_trump_card(view, size_after) & (beaters & view.trumps < view.trump_card)
    in_full = (most & table == table) & (repaid | (not (too_dear | collecting)))

    # Shedding a card or two only pays in a race among three or more, and not at the price of good ones.
    shedding = (view.stock_size == 0) & (not is_duel(view)) & (suit != view.trumps)
    cheap = select(shedding, first_of_rank(good_card) - 1, cards.NONE)
    spent = beaters & select(save_trumps, suit, cards.ALL) & select(pick_up, cheap, cards.ALL)
    return select(in_full, most, spent | cards.lowest_n(table & ~MAIJA, cards.count(spent)))


def first_of_rank(rank: int) -> int:
    """Returns the lowest card of a rank. A set is less than this exactly if all its cards are of lower ranks."""
    return 1 << 4 * (rank - 2)
