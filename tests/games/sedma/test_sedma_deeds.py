"""The deeds that are recalled from a view are those that were done."""

from hypothesis import given, settings
from hypothesis import strategies as st

from simcards import cards, sedma
from simcards.ai.beliefs import Piles
from simcards.games import find_game
from simcards.games.sedma.deeds import DEEDS, ROUNDS, card_in, deed_in, led_in, recall_deeds, rounds_among
from simcards.table.playthrough import Playthrough

SEDMA = find_game("sedma")
SETUPS = [SEDMA.setup(2), SEDMA.setup(3), SEDMA.setup(4), SEDMA.setup(4, {"pairs": False})]


def unpacked(deed):
    """Returns whether the side held the trick, the points in it, and the age."""
    return deed // 10 % 2, deed // 20 % 3, deed % 5


@settings(max_examples=40)
@given(st.sampled_from(SETUPS), st.integers(0, 10_000))
def test_a_view_tells_what_each_of_the_latest_cards_was_played_to(setup, number):
    table, seen_before = Playthrough(setup, 1, number), {}
    while not table.over:
        view, deeds = table.view(), Piles().clues
        rounds = rounds_among(view, cards.ALL)
        recall_deeds(view, rounds, deeds)
        for back in range(min(rounds, ROUNDS)):
            for seat in range(view.players):
                if card := card_in(view, seat, back):
                    then, (is_ahead, points, age) = seen_before[card], unpacked(deed_in(deeds, seat, back))
                    assert 0 <= deed_in(deeds, seat, back) < DEEDS
                    assert then.seat == seat
                    assert led_in(deeds, back) == (then.led or cards.rank_of(card))
                    drawn = (then.stock_size - view.stock_size) // view.players
                    assert age == (min(drawn, 3) if then.stock_size else 4)
                    if seat != then.leader:
                        assert is_ahead == sedma.is_ours(then, then.holder)
                        assert points == min(cards.count(then.trick & sedma.POINT_CARDS), 2)
        move = table.ask("random")
        seen_before[move] = view
        table.play(move)
