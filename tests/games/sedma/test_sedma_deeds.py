"""The deeds that are recalled from a view are those that were done."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from simcards import cards, sedma
from simcards.ai.beliefs import Piles
from simcards.games import find_game
from simcards.games.sedma.deeds import ROUNDS, card_in, deed_in, led_in, recall_deeds, rounds_among
from simcards.table.playthrough import Playthrough

SEDMA = find_game("sedma")
SETUPS = [SEDMA.setup(2), SEDMA.setup(3), SEDMA.setup(4), SEDMA.setup(4, {"pairs": False})]


def deed_of(move, then, afterwards, now):
    """Returns a card's deed from the views before it, after its round if it led that, and now."""
    takes, is_leader = move & (then.led | sedma.SEVENS), then.seat == then.leader
    role = int(then.trick != 0) if is_leader else 2 if takes else 3
    kind = 0 if move & sedma.SEVENS else 1 if move & sedma.POINT_CARDS else 2
    trick, holder, ends = then.trick, then.holder, (then.seat + 1) % then.players == then.leader
    if is_leader:
        trick, holder, ends = afterwards
    points, drawn = min(cards.count(trick & sedma.POINT_CARDS), 2), (then.stock_size - now.stock_size) // now.players
    age = min(drawn, 3) if then.stock_size else 4
    return np.ravel_multi_index((role, kind, points, sedma.is_ours(then, holder), ends, age), (4, 3, 3, 2, 2, 5))


@settings(max_examples=30)
@given(st.sampled_from(SETUPS), st.integers(0, 10_000))
def test_a_view_tells_what_each_of_the_latest_cards_was_played_to(setup, number):
    table, views, rounds, led_with = Playthrough(setup, 1, number), {}, {}, None
    while not table.over:
        view, deeds = table.view(), Piles().clues
        if led_with:
            rounds[led_with] = (*rounds[led_with][:2], not view.trick)
        recall_deeds(view, rounds_among(view, cards.ALL), deeds)
        for back, seat in product(range(ROUNDS), range(view.players)):
            if card := card_in(view, seat, back):
                assert deed_in(deeds, seat, back) == deed_of(card, views[card], rounds.get(card), view)
                assert led_in(deeds, back) == (views[card].led or cards.rank_of(card))
        if move := table.ask("random"):
            views[move], led_with = view, move if view.seat == view.leader else led_with
            takes = not view.trick or move & (view.led | sedma.SEVENS)
            rounds[led_with] = (view.trick | move, view.seat if takes else view.holder, False)
        table.play(move)
