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
    assert result.tables["seats"].slam_rate[0] == pytest.approx(tricks[0] + tricks[3])
    assert result.tables["seats"].slam_rate[0] == pytest.approx(0.25, abs=0.03)
    assert result.tables["endings"].rate[1] == result.tables["seats"].slam_rate[0]
    assert result.charts == ["seats", "endings", "points"]
    assert {file.stem for file in Path("run").glob("*.png")} == set(result.charts)
    assert str(simcards.load("run")) == str(result)
    assert "Seat 0's tricks" in str(result)


def test_its_ending_and_its_table_leave_sedmas_alone():
    tables = simcards.simulate("sedma", "greedy", rules={"burn": "in-a-row"}, games=4000).tables
    assert tables["seats"].burn_rate[0] == tables["endings"].rate[1] > 0
    assert "side" in tables["points"]


def test_it_has_tournaments_and_checks(cli):
    result = simcards.tournament("High Card", games=4000, mixed=True, out="run")
    assert result.tables["standings"].policy.tolist() == ["greedy", "random"]
    assert "High Card" in Path("run/report.html").read_text(encoding="utf-8")
    assert "passed" in cli("check high greedy --games 100").out
    assert "Plays any card." in cli("policies").out


def test_it_has_records_and_a_table(cli):
    [record] = simcards.replay("high", "greedy", find="slam")
    assert record["result"]["end"] == "slam"
    assert sorted(record["result"]["tricks"]) == [0, 3]
    assert list(simcards.referee([record])) == [record]
    assert len(simcards.positions([record])) == 6
    assert "tricks" in cli("replay high random --format csv").out
    table = simcards.Table("high", deal=record["number"])
    while not table.over:
        assert table.ask("greedy") in table.legal_moves()
        table.play(table.ask("greedy"))
    assert table.wins == record["result"]["wins"]
    assert "Seat 1: 3 cards" in table.narrate(seat=0)


def test_its_ending_can_be_found_in_it_alone(cli):
    found = cli("replay high random --find slam --format json")
    assert '"slam"' in found.out
    assert cli("replay high random --find burn").code == 2
    assert cli("replay sedma random --find slam").code == 2


def test_its_house_rule_is_listed_checked_and_played_by(cli):
    assert "which card takes a trick" in cli("rules high").out
    assert "It takes high-card or low-card." in cli("simulate high greedy --rule taker=none").err
    command = "compare high greedy random --games 4k --no-plots --format json"
    [usual] = cli(command).json["tables"]["effects"]
    [upside_down] = cli(f"{command} --rule taker=low-card").json["tables"]["effects"]
    assert usual["verdict"] == "helps"
    assert upside_down["verdict"] == "hurts"
    assert upside_down["rules"] == "taker=low-card"


@pytest.mark.parametrize(
    ("options", "chances"),
    [
        ("--tricks-won 1 --playouts 2k", {"AH": 1, "KC": 4 / 5}),  # only AS beats AH in the last trick
        ("--tricks-won 0 --playouts 2k", {"AH": 0, "KC": 0}),
        ("--tricks-won 1 --playouts 2k --rule taker=low-card", {"AH": 1, "KC": 1}),
        ("--tricks-won 1", {"AH": 1, "KC": 4 / 5}),
    ],
)
def test_advise_takes_the_options_of_its_position(cli, options, chances):
    rows = cli(f"advise high --hand KC,AH --led KD {options} --field greedy --format json").json["tables"]["advice"]
    assert {row["move"]: row["chance"] for row in rows} == pytest.approx(chances, abs=0.04)


def test_advise_explains_its_options_and_refuses_them_in_another_game(cli):
    assert "High Card: yours so far." in cli("advise --help").out
    assert "Sedma has no --led" in cli("advise sedma --hand 7C --led KD").err
    assert "Its position is --hand, --led and --tricks-won." in cli("advise high --hand KC --stock 3").err
