"""Who a tournament says is ahead, on rows that are made up."""

from dataclasses import replace
from itertools import permutations

import pytest

from simcards.commands.tournament.rows import Edge, Matchup, MixedStanding, Standing
from simcards.commands.tournament.standings import _conclude
from simcards.games import find_game
from simcards.report.findings import Findings
from simcards.report.measure import Measure
from simcards.report.rows import Tables

RATE = Measure(0.7, 0.69, 0.71)


def rows(ranks, wins, players=3):
    """Each policy is a letter, and "ba" is that b beats a."""
    setup = find_game("maija").setup(players)
    for policy, rank in zip("abcdef", ranks, strict=False):
        yield Standing(setup, policy, RATE, 0.67, rank, rank, Measure(0), {}, 100)
        yield MixedStanding(setup, policy, RATE, 0.67, {}, 100, rank, rank)
    for one, other in permutations("abcdef"[: len(ranks)], 2):
        verdict = "beats" if one + other in wins else "loses" if other + one in wins else "tied"
        yield Edge(setup, one, other, Measure(0), verdict)
        yield Matchup(setup, one, other, RATE, 0.67, {}, 100, 100)


def titles(tables):
    return {name: chart.title for name, chart in Findings("", "", 1, 1, "", tables).all_charts.items()}


@pytest.mark.parametrize(
    ("ranks", "wins", "claim"),
    [
        ([1, 2, 3], "ba bc ac", "a has the best average, but head to head b beats a and c"),
        ([1, 2, 3], "ab bc ca", "a has the best average, but head to head c beats a"),
        ([1, 2, 3], "ba ca bc", "a has the best average, but head to head b and c beat a"),
        ([1, 2, 3, 4, 5], "ba bc bd be", "a has the best average, but head to head b beats all the others"),
        ([1, 1, 3], "ba", "a and b are tied at the top on average, but head to head b beats a"),
        (
            [1, 1, 1],
            "ab bc ca",
            "no policy is clearly ahead on average, but head to head a beats b, b beats c, c beats a",
        ),
    ],
)
def test_a_leader_who_is_beaten_is_not_called_strongest(ranks, wins, claim):
    tables = Tables(rows(ranks, wins))
    assert _conclude(tables).lead == f"With 3 players, {claim}."
    assert f"At mixed tables of 3 players, {claim}." in _conclude(tables).details
    assert titles(tables)["standings"] == f"In Musta Maija, {claim}"
    assert titles(tables)["mixed_standings"] == f"At mixed tables, {claim}"
    assert titles(tables)["matchups"] == f"With 3 players, {claim}"


def test_an_unbeaten_leader_is_strongest():
    assert _conclude(Tables(rows([1, 2, 3], "ac cb"))).lead.startswith("With 3 players, a is strongest: it loses 30")


def test_each_table_size_is_judged_by_its_own_edges():
    tables = Tables([*rows([1, 2], "ab", players=2), *rows([1, 2], "ba"), *rows([1, 2], "ab", players=4)])
    assert titles(tables)["standings"] == (
        "In Musta Maija, with 2 or 4 players a is strongest; "
        "with 3 players a has the best average, but head to head b beats a"
    )


def test_the_standings_say_whom_each_policy_beats():
    tables = Tables(rows([1, 2, 3, 4, 5], "ab ac ad ae bc bd ce eb"))
    [standings] = Standing.brief(tables[Standing], tables)
    assert [cells[-1] for cells in standings.cells] == ["all below", "all below but e", "e", "nobody", "b"]


def test_a_line_says_why_a_higher_rank_can_have_a_lower_rating():
    def told(*ratings):
        rated = [
            replace(row, rating=Measure(each))
            for row, each in zip(Tables(rows([1, 2], ""))[Standing], ratings, strict=True)
        ]
        return "".join(getattr(block, "text", "") for block in Standing.show(rated, Tables(rated)))

    assert told(-10, 10).startswith("With 3 players, a ranks above b but is rated lower.")
    assert told(10, -10) == ""
