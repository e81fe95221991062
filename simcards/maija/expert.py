"""A card counter whose ideas can be switched off one by one."""

from typing import Annotated

from simcards.bits import select
from simcards.core.streams import Rng
from simcards.maija.moves import cheapest_attack, cheapest_defence, is_time_for_maija, maija_attack, policy
from simcards.maija.policies import HideUntil
from simcards.maija.view import View


@policy
def expert(
    view: View,
    rng: Rng,
    hide_until: HideUntil = 0,
    track_maija: Annotated[bool, "uses what it knows of who holds Maija"] = True,
    count_cards: Annotated[bool, "remembers the discards and the cards that were picked up"] = True,
    save_trumps: Annotated[bool, "keeps its trumps for the endgame"] = True,
    pick_up: Annotated[bool, "picks up good cards that it could beat"] = True,
    size_attacks: Annotated[bool, "sizes an endgame attack to the defender's hand"] = True,
    time_draws: Annotated[bool, "times its draws to get the face-up trump"] = True,
    avoid_stalemates: Annotated[bool, "changes its play when the same cards keep going round"] = True,
) -> int:
    """Counts cards, builds a strong hand while the stock lasts, and plans the endgame."""
    if view.table:
        return cheapest_defence(view.table, view.hand, view.trumps)
    return select(is_time_for_maija(view, hide_until), maija_attack(view), cheapest_attack(view))
