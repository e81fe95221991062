"""Text tables and the mark on their figures, on cells and rows that are made up."""

import pytest

from simcards.commands.tournament.rows import Matchup
from simcards.games import find_game
from simcards.report.blocks import TextTable
from simcards.report.columns import table_as_text
from simcards.report.measure import Measure
from simcards.report.showing import text_table

WIDE = TextTable(
    "",
    ["policy", "gain", "95% interval", "verdict", "loses", "baseline loses"],
    [["a_policy_with_a_long_name.py:timid", "+10.25", "+9.75 to +10.75", "no-difference", "25.50% ±0.10", "35.75%"]],
)


def matchup(game, rate):
    setup = find_game(game).setup()
    return Matchup(setup, "a", "b", Measure(0.5, 0.4, 0.6), 0.5, {setup.game.unusual_end: rate}, 100, 100)


def test_words_go_left_figures_go_right_and_nothing_is_markup():
    table = TextTable("Title", ["[b]name", "rate"], [["[/red] :smile:", "5.0%"], ["b", "12.5%"]])
    assert table_as_text(table, 80).splitlines() == [
        "Title",
        "[b]name          rate",
        "--------------- -----",
        "[/red] :smile:   5.0%",
        "b               12.5%",
    ]


@pytest.mark.parametrize("width", range(30, 111, 4))
def test_a_table_fits_any_width_with_its_figures_whole(width):
    text = table_as_text(WIDE, width)
    assert max(map(len, text.splitlines())) <= width
    assert {"+10.25", "+9.75", "+10.75", "25.50%", "±0.10", "35.75%"} <= set(text.split())
    assert text.count("_") == 5
    assert "…" not in text


def test_columns_of_figures_are_told_from_those_of_words():
    cells = [["1-2", "2C 3C", "-0.5 to +1.0", "12.0% ±0.3*", ""], ["3", "7H", "0.1% to 2%", "1,000", "1.py"]]
    assert TextTable("", list("abcde"), cells).is_number == [True, False, True, True, False]


@pytest.mark.parametrize(
    ("game", "rate", "flagged_rate", "note"),
    [
        ("maija", 0.03, 0.03, "* Over 2% of the games behind this number were stalemates."),
        ("maija", 0.02, 0.02, ""),
        ("sedma", 0.5, 0, ""),
    ],
)
def test_only_an_ending_that_its_game_flags_gets_a_note(game, rate, flagged_rate, note):
    row = matchup(game, rate)
    assert row.flagged_rate == flagged_rate
    assert text_table("", [{"rate": "50%"}], [row]).note == note
