"""`review`."""

import copy
import json
import re
from pathlib import Path

import pytest

import simcards


def test_review_finds_blunders_from_the_movers_view_alone():
    records = simcards.replay("sedma", ["random", "expert"], games=6)
    Path("games.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = simcards.review("games.jsonl", playouts=200, top=3, jobs=3)
    moves = result.tables["moves"]
    assert len(moves) == sum(len(each["moves"]) for each in records)
    costs = moves.groupby("policy").cost.mean()
    assert costs["random"] > 2 * costs["expert"]
    assert result.tables["costliest"].cost.tolist() == moves.cost.nlargest(3).tolist()
    assert result.plot().axes

    # The same first hand and card, with everything hidden from it different.
    twin = copy.deepcopy(records[0])
    twin["hands"][1], twin["stock"][:4] = twin["stock"][:4], twin["hands"][1]
    one, other = (simcards.review([{**each, "moves": each["moves"][:1]}], playouts=200) for each in (records[0], twin))
    assert len(one.tables["moves"]) == 1
    assert one.tables["moves"].equals(other.tables["moves"])
    assert simcards.review(records, playouts=200, top=3).tables["moves"].equals(moves)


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


def test_each_line_has_the_position_and_top_limits_them(cli):
    records = simcards.replay("sedma", "random", players=2, games=2) + simcards.replay("maija", "greedy", players=2)
    Path("games.jsonl").write_text("\n".join(map(json.dumps, records)))

    def lines(top):
        out = cli(f"review --file games.jsonl --field greedy --playouts 50 --no-plots --top {top}").out
        return [" ".join(each.split()) for each in out.split("\n\n") if each.startswith("Line ")]

    every = lines(1000)
    assert len(every) == sum(len(each["moves"]) for each in records)
    assert lines(3) == every[:3]
    for line in every:
        position = (
            r"(table [\w ]+|to attack), \w+ are trumps" if line.startswith("Line 3") else r"(trick [\w ]+|to lead)"
        )
        assert re.search(rf"Hand [\w ]+, {position}, stock \d+\. Chosen", line)
    stops = sum(not move["cards"] for record in records[:2] for move in record["moves"])
    assert sum("Chosen: stop" in line for line in every) == stops > 0


def test_a_review_of_format_1_opens_with_its_costliest_moves():
    result = simcards.load(Path(__file__).parents[1] / "samples" / "review-format-1")
    assert str(result).count("Chosen:") == len(result.tables["costliest"]) > 0
