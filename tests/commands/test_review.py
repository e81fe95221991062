"""`review`."""

import copy
import json
import re
from pathlib import Path

import pytest

import simcards
from simcards.commands.review.rows import ErrorRate, ReviewedMove, grade_of
from simcards.games import find_game
from simcards.report.measure import Measure


def test_review_finds_blunders_from_the_movers_view_alone():
    records = simcards.replay("sedma", ["random", "expert"], games=6)
    Path("games.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = simcards.review("games.jsonl", playouts=200, top=3, jobs=3)
    moves = result.tables["moves"]
    assert len(moves) == sum(len(each["moves"]) for each in records)
    costs = moves.groupby("policy").cost.mean()
    assert costs["random"] > 2 * costs["expert"]
    assert result.tables["costliest"].cost.tolist() == moves[moves.grade != ""].cost.nlargest(3).tolist()
    rates = result.tables["players"].set_index("policy").error_rate
    assert rates["random"] > 2 * rates["expert"]
    assert result.plot().axes

    # The same first hand and card, with everything hidden from it different.
    twin = copy.deepcopy(records[0])
    twin["hands"][1], twin["stock"][:4] = twin["stock"][:4], twin["hands"][1]
    one, other = (simcards.review([{**each, "moves": each["moves"][:1]}], playouts=200) for each in (records[0], twin))
    assert len(one.tables["moves"]) == 1
    assert one.tables["moves"].equals(other.tables["moves"])
    assert (
        simcards.review(records, playouts=200, top=3)
        .tables["moves"]
        .drop(columns="retry")
        .equals(moves.drop(columns="retry"))
    )


@pytest.mark.parametrize("field", [None, "greedy"])
def test_an_even_opening_is_rated_as_the_games_go(field):
    openings = [
        {**each, "moves": each["moves"][:1]}
        for each in simcards.replay("sedma", field or "master", players=2, games=60)
    ]
    chance = simcards.review(openings, field=field, playouts=100).tables["moves"].chance.mean()
    played = simcards.simulate("sedma", field or "master", players=2, games=20_000).tables["seats"].win_rate[0]
    assert chance == pytest.approx(played, abs=0.05)


def test_no_move_is_called_best_whose_chance_is_lower():
    moves = simcards.review(simcards.replay("sedma", "master", games=4), playouts=20).tables["moves"]
    assert (moves.best_chance >= moves.chance).all()
    assert ((moves.best != moves.played) == (moves.cost > 0)).all()
    assert 0 < (moves.cost > 0).sum() < len(moves)


def test_only_mistakes_are_listed_each_with_its_position_its_grade_and_its_reason(cli):
    records = simcards.replay("sedma", "random", players=2, games=2) + simcards.replay("maija", "random", players=3)
    Path("games.jsonl").write_text("\n".join(map(json.dumps, records)))

    def lines(top):
        out = cli(f"review --file games.jsonl --field greedy --playouts 300 --no-plots --top {top} --out run{top}").out
        return [" ".join(each.split()) for each in out.split("\n\n") if each.startswith("Line ")]

    every, moves = lines(1000), simcards.load("run1000").tables["moves"]
    assert 3 < len(every) == (moves.grade != "").sum() < len(moves) / 2
    assert lines(3) == every[:3]
    for line in every:
        position = (
            r"\w+ are trumps\. Stock: .* Seat \d: (\d+ card|out)" if line.startswith("Line 3") else "Stock: .* Points: "
        )
        assert re.search(rf"Hand: [\w ]+\. {position}.* (Slip|Mistake|Blunder): .* Better: .*%\)\. \w", line)


@pytest.mark.parametrize(
    ("cost", "reach", "grade"),
    [(0.3, 0.1, "blunder"), (0.06, 0.03, "mistake"), (0.03, 0.01, "slip"), (0.015, 0.001, ""), (0.06, 0.05, "")],
)
def test_a_grade_needs_a_cost_that_is_both_large_and_sure(cost, reach, grade):
    assert grade_of(Measure(cost, cost - reach, cost + reach)) == grade


def test_a_review_of_format_1_opens_with_its_costliest_moves():
    result = simcards.load(Path(__file__).parents[1] / "samples" / "review-format-1")
    assert str(result).count("Chosen:") == len(result.tables["costliest"]) > 0


def test_the_error_rates_interval_has_the_noise_of_moves_that_cost_nothing():
    setup, free = find_game("sedma").setup(2), Measure(0.0, 0.0, 0.0)
    moves = [
        ReviewedMove(setup, 1, 1, 1, 0, "", "", "", 0.5, "", 0.5, cost, False, error=error, error_reach=reach)
        for cost, error, reach in ((Measure(0.14, 0.11, 0.17), 0.14, 0.03), (free, -0.02, 0.04))
    ]
    [row] = ErrorRate.of(moves)
    assert row.error_rate == pytest.approx((0.06, 0.035, 0.085))
