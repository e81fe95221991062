"""`deals`, `simulate --rows` and `--by`."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simcards
from simcards import cards, maija, sedma
from simcards.report.bulk_csv import Coded, csv_lines


@pytest.mark.parametrize(("game", "rules"), [("maija", {}), ("sedma", {}), ("sedma", {"match": "deals:2"})])
def test_the_rows_are_the_games_that_simulate_plays_and_replay_shows(game, rules):
    table = {"policies": ["expert", "random", "greedy"], "rules": rules, "seed": 5}
    rows = simcards.deals(game, **table, games=700, jobs=3)
    seats = simcards.simulate(game, **table, games=700).tables["seats"]
    assert rows.groupby("seat").win.mean().tolist() == pytest.approx(seats.win_rate.tolist())
    records, own = simcards.replay(game, **table, deal=611), rows[rows.deal == 611]
    assert own.policy.tolist() == table["policies"]
    assert [text.split() for text in cards.show(own.hand)] == records[0]["hands"]
    assert set(own.moves) == {sum(len(each["moves"]) for each in records)}
    if game == "sedma":
        assert own.points.tolist() == np.sum([each["result"]["points"] for each in records], axis=0).tolist()
        assert rows.sevens_dealt.equals(cards.count(rows.hand & sedma.SEVENS))
    else:
        assert own.trumps_dealt.tolist() == [
            sum(card[-1] == records[0]["stock"][-1][-1] for card in hand) for hand in records[0]["hands"]
        ]
        assert rows.dealt_maija.equals(rows.hand & maija.MAIJA != 0)
        assert (rows.place == 3)[rows.win == 0].all()


def test_the_file_has_the_same_rows_at_every_table_size(cli, policy_file):
    bot = policy_file("@sedma.policy(compiled=False)\ndef bot(view, rng): return sedma.greedy(view, rng)", "=a,b.py")
    assert cli("simulate sedma --players 2,3 --games 40 --no-plots --rows rows.csv", bot).code == 0
    written = pd.read_csv("rows.csv")
    frames = pd.concat(
        [simcards.deals("sedma", "greedy", players=size, games=40) for size in (2, 3)], ignore_index=True
    )
    pd.testing.assert_frame_equal(
        written.drop(columns="policy"), frames.drop(columns="policy").astype({"end": str}), check_dtype=False
    )
    assert written.policy[0].startswith("'=a,b.py")


@given(st.lists(st.tuples(st.integers(0, 2**62) | st.integers(0, 20_001), st.booleans()), min_size=1))
def test_csv_lines_read_back(rows):
    numbers, flags = map(np.array, zip(*rows, strict=True))
    lines = csv_lines([numbers, flags, Coded(flags.astype(int), ['ä "b", c', 0.5]), numbers])
    read = pd.read_csv(io.BytesIO(lines), header=None, dtype={2: str})
    assert read.to_numpy().tolist() == [[each, flag, "0.5" if flag else 'ä "b", c', each] for each, flag in rows]


def test_a_failure_leaves_an_earlier_file_whole_and_a_huge_frame_is_refused_at_once(cli, monkeypatch):
    def fail(columns):
        raise OSError(28, "No space left on device")

    Path("rows.csv").write_text("earlier")
    monkeypatch.setattr("simcards.commands.deals.csv_lines", fail)
    assert "No space left" in cli("simulate maija greedy --games 10 --no-plots --rows rows.csv").err
    assert Path("rows.csv").read_text() == "earlier"
    with pytest.raises(simcards.InputError, match="simulate --rows"):
        simcards.deals("maija", "master", games="100B")


def test_positions_say_where_they_are_from():
    records = simcards.replay("sedma", ["greedy", "random"], seed=2**60 + 1, deal=7)
    rows = simcards.positions([*records, {**records[0], "seed": None, "number": None}])
    assert rows[["seed", "deal", "policy"]].iloc[1].tolist() == [2**60 + 1, 7, "random"]
    assert rows.seed.isna().iloc[-1]


def test_a_split_effect_is_that_of_the_rows_with_each_value(cli):
    result = simcards.compare("maija", "hider", "greedy", players=2, games=2_000, by="Dealt Maija", out="run")
    whole, *split = result.tables["effects"].itertuples()
    arms = [["hider", "greedy"], ["greedy", "hider"]]
    hider = pd.concat(simcards.deals("maija", arm, games=1_000).query("policy == 'hider'") for arm in arms)
    gains = hider.win - simcards.deals("maija", "greedy", players=2, games=1_000).win
    assert whole.dealt_maija is None
    assert {row.dealt_maija: row.effect for row in split} == pytest.approx(
        gains.groupby(hider.dealt_maija).mean().to_dict()
    )
    assert sum(row.games for row in split) == whole.games
    assert all(row.ci_low < row.effect < row.ci_high for row in split)
    assert simcards.load("run").tables["effects"].equals(result.tables["effects"])
    assert "effects-by" in result.charts
    assert "Did you mean trumps_dealt" in cli("compare maija hider greedy --by trump_dealt").err


def test_a_theory_is_split_for_each_player_and_partners_count_together():
    effects = simcards.theory("sedma", "never play a seven", player="greedy", by="sevens_dealt", games=2_000).tables[
        "effects"
    ]
    split = effects.dropna(subset="sevens_dealt")
    assert set(effects.player) == {"greedy"}
    assert split.sevens_dealt.tolist() == [0, 1, 2, 3, 4]
    assert (split.effect * split.share).sum() == pytest.approx(effects.effect[0])


def test_a_good_hand_is_set_against_all_the_others():
    effects = simcards.ask("good-hand", field="greedy", players=4, games=500).tables["effects"]
    rows = simcards.deals("maija", "greedy", games=500)
    rates = rows.groupby(rows.trumps_dealt >= 2).win.mean()
    assert effects.effect[0] == pytest.approx(rates[True] - rates[False])
