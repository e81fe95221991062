"""The baseline policies, which never change, and their presets."""

from typing import Annotated

from simcards import cards
from simcards.core.parameters import Range
from simcards.core.streams import Rng
from simcards.games.maija.moves import (
    beaters,
    cheapest_attack,
    cheapest_defence,
    is_time_for_maija,
    maija_attack,
    policy,
)
from simcards.games.maija.view import View
from simcards.jit.bits import select

HideUntil = Annotated[
    int, Range(-1, 52), "plays Maija once the stock has at most this many cards; -1: as its last card"
]
SAVERS_PATIENCE = 6


@policy
def random(view: View, rng: Rng) -> int:
    """Makes every choice at random."""
    move = cards.NONE
    if view.table:
        for card in cards.each(view.table):
            beater = rng.card_or_none(beaters(card, view.hand & ~move, view.trumps))
            move |= select(beater, card | beater, cards.NONE)
        return move
    one_of_each_suit = cards.NONE
    for suit in cards.SUITS:
        one_of_each_suit |= cards.lowest(view.hand & suit)
    held = view.hand & cards.suit_of(rng.card(one_of_each_suit))
    for _ in range(1 + rng.below(min(cards.count(held), view.limit))):
        move |= rng.card(held & ~move)
    return move


@policy
def greedy(
    view: View,
    rng: Rng,
    hide_until: HideUntil = 52,
    save_trumps: Annotated[bool, "uses no trump on another suit while the stock lasts"] = False,
) -> int:
    """Sheds its lowest cards, beats all that it can, and plays Maija at the first chance."""
    if view.table:
        saving = save_trumps and view.stock_size > 0 and view.idle < SAVERS_PATIENCE
        return cheapest_defence(view.table, view.hand, cards.NONE if saving else view.trumps)
    return select(is_time_for_maija(view, hide_until), maija_attack(view), cheapest_attack(view))


hider = greedy.using(hide_until=0).preset("hider", "Greedy, but holds Maija back until the stock is gone.")
saver = greedy.using(save_trumps=True).preset("saver", "Greedy, but picks up rather than trump while the stock lasts.")
