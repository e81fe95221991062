"""Nothing is lost: saving, resuming, extending and interrupting."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import SAMPLES

import simcards
from simcards.core.game import WIN
from simcards.core.inputs import MAX_GAMES
from simcards.core.options import MAX_TARGET
from simcards.runner import scheduler

SAMPLE = SAMPLES / "run-format-1"
COMPARE = "compare maija hider greedy --players 2,3 --no-plots --format json"


def same_tables(one, other):
    assert list(one.tables) == list(other.tables)
    for name in one.tables:
        pd.testing.assert_frame_equal(one.tables[name], other.tables[name], check_exact=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def saved_deals():
    if not Path("run/tallies.npz").exists():
        return 0
    with np.load("run/tallies.npz") as saved:
        return int(saved["deals"].min())


@pytest.fixture
def start():
    """Starts a command in a process of its own, and waits for its first checkpoint."""
    processes = []

    def started(command):
        arguments = [sys.executable, "-m", "simcards", *command.split(), "--out", "run"]
        processes.append(subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        wait_for(saved_deals)
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def test_a_run_is_saved_loaded_and_redrawn_without_its_policy(cli, policy_file):
    policy_file("@maija.policy\ndef bot(view, rng): return maija.hider(view, rng)")
    result = simcards.compare("maija", "bots.py", "greedy", games=500, out="run", plots=False)
    assert {file.name for file in Path("run").glob("[!.]*")} == {
        *("run.json", "tallies.npz", "result.json", "effects.csv", "first_difference.csv")
    }
    Path("bots.py").unlink()
    same_tables(simcards.load("run"), result)
    assert "run/effects.png" in cli("plot run").out
    assert all(Path("run", name).stat().st_size for name in ("effects.png", "effects.svg", "report.html"))


def test_the_stored_run_opens_whole():
    shutil.copytree(SAMPLE, "run")
    result = simcards.plot("run")
    assert (result.study, result.seed, result.games) == ("compare", 3, 3000)
    assert Path("run/effects.csv").read_text() == (SAMPLE / "effects.csv").read_text()
    assert (
        result.tables["effects"].effect[0]
        == simcards.compare("maija", "hider", "greedy", players=2, games=2000, seed=3).tables["effects"].effect[0]
    )


def test_the_stored_tuning_opens_and_its_trials_resume():
    shutil.copytree(SAMPLE.with_name("tune-format-1"), "stored")
    stored = simcards.load("stored")
    options = {"players": 2, "generations": 1, "trial_games": 100, "games": 200, "out": "run", "plots": False}
    simcards.tune("maija", "greedy", **options)
    shutil.copy("stored/trials.json", "run")
    Path("run/tallies.npz").unlink()
    same_tables(simcards.tune("maija", "greedy", **options), stored)


def test_more_games_extend_a_run_and_fewer_get_a_folder_of_their_own(cli):
    unbroken = cli(f"{COMPARE} --games 5000 --out other").json
    cli(f"{COMPARE} --games 1111")
    extended = cli(f"{COMPARE} --games 5000 --jobs 3")
    assert "Resuming" in extended.err
    assert extended.json == unbroken
    assert len(list(Path("results/runs").glob("compare-*"))) == 1
    assert cli(f"{COMPARE} --games 1111").json["games"] < unbroken["games"]
    assert len(list(Path("results/runs").glob("compare-*"))) == 2
    assert "holds more games" in cli(f"{COMPARE} --games 1111 --out other").err


def test_charts_of_fewer_games_do_not_outlive_an_extension():
    simcards.compare("maija", "hider", "greedy", games=100, out="run")
    simcards.compare("maija", "hider", "greedy", games=100, out="run", plots=False)
    assert Path("run/effects.png").exists()
    simcards.compare("maija", "hider", "greedy", games=200, out="run", plots=False)
    assert not [*Path("run").glob("*.png"), *Path("run").glob("*.html")]


def test_a_different_run_is_never_mixed_in(cli, policy_file, monkeypatch):
    source = "@maija.policy\ndef bot(view, rng, point={}): return maija.greedy(view, rng, point)"
    command = "simulate maija bots.py --games 100 --no-plots --out run"
    policy_file(source.format(0))
    assert cli(command).code == 0
    before = Path("run/tallies.npz").read_bytes()
    refusals = [cli(f"{command} {change}") for change in ("--seed 2", "--rule hand=6", "--players 3")]
    with monkeypatch.context() as patch:
        patch.setattr("simcards.api.running.engine_digest", lambda game: "edited")
        refusals.append(cli(command))
    policy_file(source.format(1))
    refusals.append(cli(command))
    assert all(code == 2 and "holds a different run" in err for code, _, err in refusals)
    assert Path("run/tallies.npz").read_bytes() == before


def test_files_of_the_users_own_are_not_overwritten(cli):
    Path("seats.csv").write_text("mine")
    assert "could overwrite" in cli("simulate maija greedy --out .").err
    assert Path("seats.csv").read_text() == "mine"


@pytest.mark.parametrize("name", ["tallies.npz", "run.json"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-30], lambda data: data[:600] + b"\xff" + data[601:]]
)
def test_a_damaged_file_gets_a_clear_message(cli, name, damage):
    cli(f"{COMPARE} --games 1000 --out run")
    Path("run", name).write_bytes(damage(Path("run", name).read_bytes()))
    code, _, err = cli(f"{COMPARE} --games 2000 --out run")
    assert code == 2
    assert f"{name} is damaged. Delete" in err


def test_a_newer_format_is_refused():
    shutil.copytree(SAMPLE, "run")
    Path("run/result.json").write_text('{"format": 99}')
    with pytest.raises(simcards.InputError, match="Upgrade simcards"):
        simcards.load("run")


def test_a_full_disk_loses_nothing(cli, monkeypatch):
    def full(descriptor):
        if Path("run/.draft").read_bytes().startswith(b"PK") and saved_deals():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        patch.setattr(scheduler, "CHECKPOINT_SECONDS", 0)
        code, _, err = cli(f"{COMPARE} --games 90k --out run")
    assert code == 1
    assert "No space left" in err
    assert cli(f"{COMPARE} --games 90k --out run").json == cli(f"{COMPARE} --games 90k").json


def test_a_killed_run_resumes_to_the_same_tables_and_is_locked_meanwhile(cli, start):
    command = "simulate maija random --no-plots --format json"
    process = start(f"{command} --games 1B --jobs 1")
    assert "another process is writing" in cli(f"{command} --games 1B --out run").err
    process.kill()
    process.wait()
    assert "cut off" in cli("plot run").err
    games = saved_deals() + 1000
    resumed = cli(f"{command} --games {games} --out run")
    assert "Resuming" in resumed.err
    assert resumed.json == cli(f"{command} --games {games}").json


def test_ctrl_c_prints_partial_results_even_with_a_policy_stuck_in_a_loop(start, policy_file):
    policy_file("""
        @maija.policy
        def stuck(view, rng):
            while view.idle == 99:
                pass
            return maija.greedy(view, rng)
    """)
    process = start("simulate maija bots.py --games 1M --format json")
    process.send_signal(signal.SIGINT)
    printed = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, printed["partial"]) == (130, True)
    unbroken = simcards.simulate("maija", "greedy", games=printed["games"]).tables["seats"]
    assert [row["win_rate"] for row in printed["tables"]["seats"]] == unbroken.win_rate.tolist()
    assert "PARTIAL" in str(simcards.load("run"))


@pytest.mark.parametrize(
    "study",
    [
        lambda **running: simcards.ask("burn-rule", games=3000, **running),
        lambda **running: simcards.tournament("sedma", ["random", "greedy"], mixed=True, games=3000, **running),
        lambda **running: simcards.compare("maija", "hider", "greedy", players="2,3", until_decided=True, **running),
        lambda **running: simcards.tune("maija", "greedy", generations=3, trial_games=8, games=3000, **running),
    ],
    ids=["ask", "tournament", "until-decided", "tune"],
)
@pytest.mark.parametrize("reports", [1, 14])
def test_an_interrupted_study_keeps_its_results_and_resumes(study, reports):
    countdown = iter(range(reports, -1000, -1))

    def interrupt(played, planned):
        if next(countdown) == 0:
            raise KeyboardInterrupt

    with pytest.raises(simcards.Interrupted) as caught:
        study(out="run", jobs=4, progress=interrupt)
    assert "PARTIAL" in str(caught.value.result)
    assert simcards.plot("run").partial
    same_tables(study(out="run", plots=False), study())


def test_plans_that_were_cut_off_unevenly_still_give_partial_results():
    def interrupt(played, planned):
        if played > 4_000_000:
            raise KeyboardInterrupt

    with pytest.raises(simcards.Interrupted) as caught:
        simcards.ask("burn-rule", games="1B", players=4, progress=interrupt)
    assert len(caught.value.result.tables["effects"]) == 3


def test_a_sweep_against_another_baseline_is_another_run(cli):
    command = "sweep maija greedy:hide_until={} --vary hide_until=0..5 --field greedy --games 40 --no-plots --out run"
    assert [cli(command.format(point)).code for point in (0, 5)] == [0, 2]


def test_no_tally_can_overflow_below_the_limits():
    most_scores, most_maija_moves, most_match_moves = 6 * WIN, 6 * 13_000, 4 * (4 * MAX_TARGET) * 48
    assert MAX_GAMES * max(most_scores, most_maija_moves, most_match_moves) < 2**63
