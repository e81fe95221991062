"""A third game is one folder and one line."""

from pathlib import Path

import pytest

import simcards
from simcards import games


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setattr(games, "__path__", [*games.__path__, str(Path(__file__).with_name("third"))])
    games.NAMES.append("high")
    yield
    games.NAMES.remove("high")


def test_it_is_simulated_saved_and_drawn_with_a_table_of_its_own():
    result = simcards.simulate("high", "random", games=4000, out="run")
    tricks = result.tables["points"].rate
    assert tricks.sum() == pytest.approx(1)
    assert result.tables["seats"].win_rate[0] == pytest.approx(tricks[2] + tricks[3])
    assert result.tables["seats"].burn_rate[0] == pytest.approx(tricks[0] + tricks[3]) == pytest.approx(0.25, abs=0.03)
    assert result.charts == ["seats", "endings", "points"]
    assert all(Path("run", f"{name}.png").exists() for name in result.charts)
    assert str(simcards.load("run")) == str(result)
    assert "Seat 0's tricks" in str(result)


def test_its_burns_leave_sedmas_alone():
    tables = simcards.simulate("sedma", "greedy", rules={"burn": "in-a-row"}, games=4000).tables
    assert tables["seats"].burn_rate[0] == tables["endings"].rate[1] > 0


def test_it_has_tournaments_and_checks(cli):
    result = simcards.tournament("High Card", games=4000, mixed=True, out="run")
    assert result.tables["standings"].policy.tolist() == ["greedy", "random"]
    assert "High Card" in Path("run/report.html").read_text(encoding="utf-8")
    assert "passed" in cli("check high greedy --games 100").out
    assert "Plays any card." in cli("policies").out


def test_it_has_records_and_a_table(cli):
    [record] = simcards.replay("high", "greedy", find="burn")
    assert (record["result"]["end"], sorted(record["result"]["tricks"])) == ("burn", [0, 3])
    assert list(simcards.referee([record])) == [record]
    assert len(simcards.positions([record])) == 6
    assert "tricks" in cli("replay high random --format csv").out
    table = simcards.Table("high", deal=record["number"])
    while not table.over:
        assert table.ask("greedy") in table.legal_moves()
        table.play(table.ask("greedy"))
    assert table.wins == record["result"]["wins"]
    assert "Seat 1: 3 cards" in table.narrate(seat=0)
