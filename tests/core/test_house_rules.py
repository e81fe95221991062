"""A house rule's name, choices and encoding all follow from one annotated field."""

import pytest

from simcards.games import find_game


@pytest.mark.parametrize(
    ("game", "choices"),
    [
        (
            "maija",
            [
                ("hand", 5, (3, 4, 5, 6)),
                ("stock", True, (True, False)),
                ("maija_dealt", False, (False, True)),
                ("trump", "turned", ("turned", "clubs", "diamonds", "hearts", "marriage")),
                ("open_maija", False, (False, True)),
                ("attack_limit", "hand", ("hand", "defender")),
            ],
        ),
        (
            "sedma",
            [
                ("pairs", True, (True, False)),
                ("continuation", "always", ("always", "behind", "never")),
                ("burn", "player", ("player", "side", "in-a-row", "off")),
                ("match", "deal", ("deal", "deals:N", "points:N", "wins:N", "stakes:N")),
                ("next_opener", "winner", ("winner", "rotate")),
                ("last_trick", "ten", ("ten", "off")),
                ("open_partners", False, (False, True)),
            ],
        ),
    ],
)
def test_rules_and_their_choices_keep_their_order(game, choices):
    assert [(rule.name, rule.default, rule.choices) for rule in find_game(game).options] == choices


@pytest.mark.parametrize(
    ("game", "rules", "fields"),
    [
        ("maija", {"hand": 3, "stock": False, "trump": "clubs"}, (3, 0, 0, 0, 0, 0)),
        ("sedma", {}, (1, 0, 0, 0, 1, 0, 0, 0, 0)),
        ("sedma", {"burn": "in-a-row", "match": "wins:7", "open_partners": True}, (1, 0, 2, 3, 7, 0, 0, 1, 0)),
        ("sedma", {"pairs": False, "open_partners": True}, (0, 0, 0, 0, 1, 0, 0, 0, 0)),
    ],
)
def test_compiled_code_gets_plain_integers(game, rules, fields):
    encoded = find_game(game).setup(4, rules).new_state().rules
    assert encoded == fields
    assert set(map(type, encoded)) == {int}
