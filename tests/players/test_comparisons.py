"""Warnings of comparisons that can never hold."""

import pytest

import simcards
from simcards.games import all_games, find_game
from simcards.players.comparisons import never_true
from simcards.players.entrant import Entrant


def warnings(policy_file, test):
    policy_file(f"""
        SEVEN, PARSED, FILLED = "7H", cards.parse("7H"), []
        def helper(one, text):
            return {test.replace("helper:", "") if "helper:" in test else 0}
        @sedma.policy(compiled=False)
        class bot:
            def __call__(self, view, rng):
                low, name, either = cards.lowest(view.hand), cards.show(view.hand), view.hand
                either = name
                for card in cards.each(view.legal):
                    if helper(card, name) or {0 if "helper:" in test else test}:
                        return card
    """)
    return never_true(Entrant.of(simcards.load_policy("sedma", "bots.py")), find_game("sedma").setup())


@pytest.mark.parametrize(
    "test",
    [
        "card == '7H'", "SEVEN == low", "card in ('7H', '7S')", "'7H' in cards.each(view.hand)", "card == 7",
        "cards.rank(card) == 'A'", "cards.rank(card) == 1", "cards.rank(card) > 14", "cards.suit_of(card) == 'H'",
        "cards.rank_of(card) == 7", "view.trick == []", "view.trick is None", "view.rules.burn == 'off'",
        "'7h' in cards.names(view.hand)", "view.played[0] & card == 'AS'", "helper:one == 'QS'", "card != '7H'",
        "cards.show(card) == '7h'",
    ],
)  # fmt: skip
def test_it_is_found_with_its_line(policy_file, test):
    [warning] = warnings(policy_file, test)
    assert ("always holds" if "!=" in test else "can never hold") in warning
    assert f"line {6 if 'helper:' in test else 13}\n" in warning


@pytest.mark.parametrize(
    "test",
    [
        "card == PARSED", "name == '7H'", "either == '7H'", "card in FILLED", "low == 0", "cards.rank(card) >= 14",
        "'7H' in cards.names(view.hand)", "cards.suit_of(card) == cards.HEARTS", "view.led == sedma.SEVENS",
        "view.rules.burn == sedma.Burn.OFF", "helper:text == 'QS'", "view.can_stop is True", "view.hand == 7",
        "cards.rank(card) in (10, 14)", "rng.random() < 0.5", "cards.show(card) == '7H'",
    ],
)  # fmt: skip
def test_one_that_can_hold_is_left_alone(policy_file, test):
    assert warnings(policy_file, test) == []


def test_none_of_the_built_in_policies_is_doubted(monkeypatch):
    monkeypatch.setattr("simcards.players.comparisons._is_users", lambda function: True)
    assert [
        never_true(Entrant.of(each), game.setup())
        for game in all_games()
        for each in game.policies
        if each.name != "search"
    ] == [[]] * 16


def test_check_warns_of_it_in_a_compiled_policy(cli, policy_file):
    policy_file("@sedma.policy\ndef bot(view, rng): return 0 if view.hand == '7H' else cards.lowest(view.legal)")
    code, out, err = cli("check sedma bots.py --players 2 --games 10")
    assert (code, "can never hold" in out, "cards.parse" in err) == (0, True, True)
