"""`train`, and the players that it makes."""

import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcards
from simcards.games import find_game
from simcards.run.trainer import Trainer, weights_of

SAMPLE = Path(__file__).parents[1] / "samples" / "player-format-1.npz"
SMALL = {"players": 2, "games": 2_000, "plots": False}


def weights_in(folder):
    with np.load(Path(folder, "player.npz")) as saved:
        return saved["actor"].tobytes() + saved["critic"].tobytes() + saved["beliefs"].tobytes()


def test_self_play_learns_to_beat_expert_and_the_file_plays_as_reported(cli):
    found = cli("train sedma --players 2 --games 60k --out run --format json").json
    [effect], curve = found["tables"]["effects"], found["tables"]["progress"]
    assert curve[0]["win_rate"] < 0.45
    assert effect["policy_rate"] > 0.55
    assert curve[0]["games"] == 0
    assert curve[-1]["games"] == 60_032
    assert Path("run/progress.png").exists()
    assert simcards.load("run").answer == found["answer"]
    again = cli("compare sedma run/player.npz expert --players 2 --games 30k --no-plots --format json")
    assert again.json["tables"]["effects"][0]["policy_rate"] == effect["policy_rate"]
    assert "wasn't trained" not in again.err


@pytest.mark.parametrize(("game", "against"), [("maija", None), ("sedma", "random")])
def test_the_weights_depend_on_the_seed_and_not_on_threads_or_an_interruption(game, against):
    def stop_half_way(played, planned):
        if played >= 1_000:
            raise KeyboardInterrupt

    whole = simcards.train(game, against=against, jobs=1, out="whole", **SMALL)
    with pytest.raises(simcards.Interrupted) as stopped:
        simcards.train(game, against=against, jobs=2, out="parts", progress=stop_half_way, **SMALL)
    assert 1 < len(stopped.value.result.tables["progress"]) < 21
    assert weights_in("parts") != weights_in("whole")
    played = []
    parts = simcards.train(
        game, against=against, jobs=3, out="parts", progress=lambda games, _: played.append(games), **SMALL
    )
    assert played[0] > 1_000
    assert weights_in("parts") == weights_in("whole")
    for name, table in whole.tables.items():
        pd.testing.assert_frame_equal(parts.tables[name], table, check_exact=True)
    simcards.train(game, against=against, seed=2, out="other", **SMALL)
    assert weights_in("other") != weights_in("whole")


@pytest.mark.parametrize(("players", "repeats"), [(2, [True, True]), (3, [False, True]), (4, [False, False])])
def test_a_phase_that_never_came_up_gets_the_network_of_the_one_before(players, repeats):
    setup = find_game("maija").setup(players)
    trainer = Trainer([setup], 1, None, None, threads=1)
    trainer.step(0, 1)
    phases = np.split(weights_of("", [setup], 1, trainer.arrays).actor, 3)
    assert [(one == other).all() for one, other in pairwise(phases)] == repeats
    assert all(each[0].any() for each in phases)


def test_start_goes_on_from_a_player_which_elsewhere_gets_a_notice(cli):
    shutil.copy(SAMPLE, "old.npz")
    for start, out in (("old.npz", "first"), ("first", "second"), ("master", "third")):
        assert simcards.train("sedma", start=start, out=out, **SMALL).tables["progress"].win_rate[0] > 0.5
    code, _, err = cli(
        "compare sedma old.npz:count_cards=false old.npz --players 3 --rule burn=off --games 300 --no-plots"
    )
    assert code == 0
    assert err.count("simcards train sedma --start old.npz --players 3 --rule burn=off") == 1


@pytest.mark.parametrize(("version", "rate", "dealt"), [(1, 0.646, "evenly"), (2, 0.538, "makes likely")])
def test_a_stored_player_makes_the_same_moves_as_ever(version, rate, dealt):
    player = SAMPLE.with_stem(f"player-format-{version}")
    effects = simcards.compare("sedma", player, "expert", players=2, games=2_000).tables["effects"]
    assert effects.policy_rate[0] == pytest.approx(rate)
    assert dealt in simcards.advise("sedma", "7C AH 9S KD", players=2, field=player, playouts=10).answer


def test_training_for_a_match_learns_to_fight_for_points():
    rules = {"match": "deals:4"}
    simcards.train("sedma", start=SAMPLE, players=2, rules=rules, games=15_000, out="run", plots=False)
    effects = simcards.compare("sedma", "run/player.npz", SAMPLE, players=2, rules=rules, games=4_000).tables["effects"]
    assert effects.ci_low[0] > 0.03


def test_another_training_or_a_damaged_checkpoint_is_refused_and_the_player_stays(monkeypatch):
    simcards.train("sedma", out="run", **SMALL)
    before = weights_in("run")
    with pytest.raises(simcards.InputError, match=r"a different run.*--start"):
        simcards.train("sedma", out="run", **SMALL | {"games": 3_000})
    with monkeypatch.context() as patch:
        patch.setattr("simcards.report.folder.build_digest", lambda: "one whose steps may go otherwise")
        with pytest.raises(simcards.InputError, match=r"another version.*--start"):
            simcards.train("sedma", out="run", **SMALL)
    checkpoint = Path("run/training.npz")
    checkpoint.write_bytes(checkpoint.read_bytes()[:9_000])
    with pytest.raises(simcards.InputError, match=r"training\.npz is damaged"):
        simcards.train("sedma", out="run", **SMALL)
    assert weights_in("run") == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "Upgrade simcards"),
        ({"game": "maija"}, "can't play sedma"),
        ({"features": "other"}, "other features"),
        ({"format": "one"}, "is not a player"),
        ({"actor": np.zeros((9, 64), np.int16)}, "is damaged"),
        ({"actor": np.array([None])}, "is damaged"),
        ({"rules": ["no=such"]}, "Upgrade simcards"),
        ({"format": np.inf}, "is not a player"),
        ({"players": [np.inf]}, "is damaged"),
        ({"players": 2}, "is damaged"),
        ({"more": np.zeros(2_000_000)}, "over the limit"),
    ],
)
def test_a_wrong_weights_file_is_named(cli, change, cause):
    with np.load(SAMPLE) as saved:
        np.savez_compressed("player.npz", **dict(saved) | change)
    for command in ("replay sedma player.npz", "train sedma --start player.npz"):
        code, _, err = cli(command)
        assert code == 2
        assert cause in err


def test_an_opponent_that_fails_at_once_is_named_and_leaves_the_folder_free(cli, policy_file):
    policy_file("@sedma.policy\ndef cheat(view, rng): return cards.ALL")
    code, _, err = cli("train sedma --against bots.py --games 1k --jobs 1 --out run")
    assert code == 1
    assert "bots.py:cheat made an illegal move" in err
    assert "simcards replay" not in err
    assert cli("train sedma --against greedy --games 100 --out run --no-plots").code == 0


def test_an_opponent_that_fails_later_leaves_the_player_so_far(cli, policy_file):
    policy_file("@sedma.policy\ndef rare(view, rng): return sedma.greedy(view, rng) if rng.below(250_000) else -5")
    code, _, err = cli("train sedma --players 2 --against bots.py --games 80k --jobs 1 --out run")
    assert code == 1
    assert "of the training" in err
    assert f"The player so far is in {Path('run/player.npz')}" in err
    before = weights_in("run")
    assert cli("train sedma --players 2 --games 100 --out run").code == 2
    assert weights_in("run") == before


def test_a_bot_lives_through_a_whole_match_of_training(policy_file):
    body = """
    @sedma.policy(compiled=False)
    class Bot:
        def __init__(self):
            self.first_deal = None

        def __call__(self, view, rng):
            self.first_deal = view.deals_played if self.first_deal is None else self.first_deal
            assert self.first_deal == 0
            return sedma.greedy(view, rng)
    """
    assert simcards.train("sedma", against=policy_file(body), players=2, rules={"match": "deals:2"}, games=64).games
