"""Nothing is lost: saving, resuming, extending and interrupting."""

import errno
import itertools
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
from simcards.core.house_rules import MAX_TARGET
from simcards.core.inputs import MAX_GAMES
from simcards.report import folder as store
from simcards.run import scheduler
from simcards.run.cores import usable_cores
from simcards.run.run import Run

SAMPLE = SAMPLES / "run-format-1"
COMPARE = "compare maija hider greedy --players 2,3 --no-plots --format json"
HIDING = "@maija.policy\ndef bot(view, rng, point={}): return maija.greedy(view, rng, point)"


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
        return int(saved["deals_0"].min()) if "deals_0" in saved else 0  # another plan may have been saved first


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
    policy_file(HIDING.format(3))
    result = simcards.compare("maija", "bots.py", "greedy", players=2, games=500, jobs=1, out="run", plots=False)
    assert {file.name for file in Path("run").glob("[!.]*")} == {
        *("run.json", "tallies.npz", "result.json", "effects.csv", "first_difference.csv")
    }
    Path("bots.py").unlink()
    same_tables(simcards.load("run"), result)
    assert "run/effects.png" in cli("plot run").out
    for name in ("effects.png", "effects.svg", "report.html"):
        assert Path("run", name).stat().st_size


def test_the_stored_run_opens_whole():
    shutil.copytree(SAMPLE, "run")
    result = simcards.plot("run")
    assert result.study == "compare"
    assert result.seed == 3
    assert result.games == 3000
    rewritten = Path("run/effects.csv").read_text().replace(",rules_label", "").replace(",default", "")
    assert rewritten == (SAMPLE / "effects.csv").read_text()
    again = simcards.compare("maija", "hider", "greedy", players=2, games=2000, seed=3)
    assert result.tables["effects"].effect[0] == again.tables["effects"].effect[0]


@pytest.mark.parametrize("sample", ["tune-format-1", "tune-format-2", "tune-format-3"])
def test_a_stored_tuning_opens_whole(sample):
    stored = simcards.load(SAMPLES / sample)
    again = simcards.tune("maija", "greedy", players=2, generations=1, trial_games=100, games=200)
    assert again.tables["tuned"].equals(stored.tables["tuned"])
    assert again.tables["progress"].equals(stored.tables["progress"])
    assert again.tables["effects"].effect.equals(stored.tables["effects"].effect)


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


def test_a_different_run_is_never_mixed_in(cli, policy_file):
    command = "simulate maija bots.py --games 100 --jobs 1 --no-plots --out run"
    policy_file(HIDING.format(3))
    assert cli(command).code == 0
    before = Path("run/tallies.npz").read_bytes()
    refusals = [cli(f"{command} {change}") for change in ("--seed 2", "--rule hand=6", "--players 3")]
    policy_file(HIDING.format(1))
    refusals.append(cli(command))
    for code, _, err in refusals:
        assert "holds a different run" in err
        assert code == 2
    assert Path("run/tallies.npz").read_bytes() == before


@pytest.mark.parametrize("sample", ["run-format-1", "run-format-2", "run-format-3"])
def test_a_run_of_another_version_opens_and_is_left_alone(cli, sample):
    shutil.copytree(SAMPLES / sample, "run")
    command = "compare maija hider greedy --players 2 --seed 3 --games 2000 --no-plots"
    assert "a run of another version" in cli(f"{command} --out run").err
    assert (
        simcards.load("run").tables["effects"].effect[0]
        == cli(f"{command} --format json").json["tables"]["effects"][0]["effect"]
    )


def test_a_remark_above_a_compiled_policy_leaves_it_the_same_run(cli, policy_file):
    bot = HIDING.format(3)
    command = "simulate maija bots.py --no-plots --jobs 1 --out run --games"
    policy_file(bot)
    cli(f"{command} 300")
    policy_file(f"# a remark\n{bot}")
    assert "Resuming from the 300 games" in cli(f"{command} 600").err


PICKING = """
    from pathlib import Path
    PICK = getattr(cards, Path("pick").read_text())
    @sedma.policy(compiled=False)
    def bot(view, rng, spare: bool = False): return PICK(view.legal)
"""


@pytest.mark.parametrize(
    "command",
    [
        "compare sedma bots.py greedy",
        "tournament sedma bots.py greedy",
        "tune sedma bots.py --generations 1 --trial-games 4",
    ],
)
def test_ordinary_python_plays_afresh_unless_it_is_resumed(cli, policy_file, command):
    policy_file(PICKING)
    command += " --players 2 --games 100 --jobs 1 --no-plots --format json"
    Path("pick").write_text("lowest")
    first = cli(command).json
    [folder] = Path("results/runs").glob("*-sedma-*")
    Path("pick").write_text("highest")
    second = cli(command)
    assert second.json["tables"] != first["tables"]
    assert "--resume" in second.err
    assert cli(f"{command} --resume").json == second.json
    refused = cli(f"{command} --out {folder}")
    assert refused.code == 2
    assert "--resume" in refused.err
    assert cli(f"{command} --out {folder} --resume").json["lead"] == first["lead"]


def test_a_policys_error_leaves_the_checkpoint(policy_file, monkeypatch):
    policy_file("""
        from pathlib import Path
        @sedma.policy(compiled=False)
        def bot(view, rng):
            assert not Path("hiccup").exists()
            return sedma.greedy(view, rng)
    """)
    monkeypatch.setattr(scheduler, "CHECKPOINT_SECONDS", 0)
    options = {"players": 2, "out": "run", "jobs": 1, "plots": False}
    with pytest.raises(simcards.PolicyError):
        simcards.simulate(
            "sedma", "bots.py", games="1M", progress=lambda *_: saved_deals() and Path("hiccup").touch(), **options
        )
    games = saved_deals() + 10
    assert games > 10
    Path("hiccup").unlink()
    resumed = simcards.simulate("sedma", "bots.py", games=games, resume=True, **options)
    assert resumed.tables["seats"].win_rate.equals(
        simcards.simulate("sedma", "greedy", players=2, games=games).tables["seats"].win_rate
    )


def files_of(folder):
    return {
        file.name: file.read_bytes() for file in Path(folder).iterdir() if file.name not in ("run.json", "tallies.npz")
    }


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "study",
    [
        lambda games, **running: simcards.compare("maija", "hider", "greedy", games=games, **running),
        lambda games, **running: simcards.review(simcards.replay("sedma", "greedy"), playouts=10, **running),
    ],
    ids=["compare", "review"],
)
def test_an_interrupted_repeat_leaves_the_finished_results(study):
    study(100, out="run")
    before = files_of("run")
    with pytest.raises(simcards.Interrupted):
        study(200, out="run", progress=interrupt)
    assert files_of("run") == before


def test_a_file_that_is_open_elsewhere_costs_nothing_and_the_result_is_printed(cli, monkeypatch):
    def held(source, target):
        if Path("run/effects.csv") in (source, target):
            raise PermissionError
        return replace(source, target)

    command, replace = "compare maija hider greedy --out run --games", Path.replace
    cli(f"{command} 100")
    before = files_of("run")
    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr("simcards.files._RETRY_SECONDS", [0])
    code, out, err = cli(f"{command} 200")
    assert code == 1
    assert "200 games for each rate" in " ".join(out.split())
    assert "effects.csv could not be written" in err
    assert "close it" in err
    assert files_of("run") == before


TUNING = {"players": 2, "generations": 3, "trial_games": 300, "games": 200, "plots": False}


def test_saved_gains_stay_with_their_own_candidates():
    unbroken = simcards.tune("maija", "greedy", out="run", **TUNING)
    assert "cma" in json.loads(Path("run/run.json").read_text())["versions"]
    saved = json.loads(Path("run/trials.json").read_text())
    saved["trials"][1]["settings"].reverse()
    saved["trials"][1]["gains"] = [0.5] * 14
    Path("run/trials.json").write_text(json.dumps(saved))
    same_tables(simcards.tune("maija", "greedy", out="run", **TUNING), unbroken)


def test_ctrl_c_while_a_tuning_resumes_keeps_all_its_trials(monkeypatch):
    simcards.tune("maija", "greedy", out="run", **TUNING)
    before = Path("run/trials.json").read_text()
    monkeypatch.setattr("simcards.commands.tune.optimiser.Optimiser.tell", interrupt)
    with pytest.raises(simcards.Interrupted):
        simcards.tune("maija", "greedy", out="run", **TUNING)
    assert Path("run/trials.json").read_text() == before


def test_ctrl_c_before_a_cup_plays_on_keeps_its_games(monkeypatch):
    options = {"players": 2, "games": 100, "out": "run", "plots": False}
    simcards.tournament("sedma", ["random", "greedy"], **options)
    before = saved_deals()
    monkeypatch.setattr("simcards.commands.tournament.cup.Cup.perform", interrupt)
    with pytest.raises(simcards.Interrupted):
        simcards.tournament("sedma", ["random", "greedy"], **options)
    assert saved_deals() == before


def test_no_stopwatch_chooses_a_tunings_trial_games(policy_file, monkeypatch):
    policy_file("@maija.policy\ndef bot(view, rng, late: bool = False): return maija.greedy(view, rng, 52 * late)")
    monkeypatch.setattr("simcards.run.pace._measure", lambda plan: 100)
    assert "--trial-games 20k" in simcards.tune("maija", "bots.py", players=2, generations=1, games=10, jobs=1).command


def json_slips(content, wrong=None):
    """The same with each key renamed, with values of other types, and with a value nested too deeply."""
    for key in content:
        yield {("other" if each == key else each): value for each, value in content.items()}
        yield content | {key: wrong}
    yield content | {"deep": json.loads("[" * 100 + "]" * 100)}


def test_a_changed_key_or_deep_nesting_is_damage(cli):
    simcards.tune("maija", "greedy", out="run", **TUNING)
    resume = "tune maija greedy --players 2 --generations 3 --trial-games 300 --games 200 --no-plots --out run"
    for name, command, inner in (
        ("result.json", "plot run", "tables"),
        ("run.json", resume, ""),
        ("trials.json", resume, "trials"),
    ):
        whole = json.loads(Path("run", name).read_text())
        slips = list(json_slips(whole))
        if inner == "tables":
            slips += [whole | {inner: {"effects": [row]}} for row in json_slips(whole[inner]["effects"][0], [0])]
        elif inner:
            slips += [whole | {inner: [trial]} for trial in json_slips(whole[inner][0])]
        for slip in slips:
            Path("run", name).write_text(json.dumps(slip))
            code, _, err = cli(command)
            assert code == 2, slip
            assert f"{name} is damaged" in err, slip
        Path("run", name).write_text(json.dumps(whole))


@pytest.mark.parametrize(
    ("old", "new"), [(b"'shape': (2, 256", b"'shape': ((, 256"), (b"(2, 256", b"(2, 156"), (b"<i8", b"<f8")]
)
def test_a_damaged_array_header_is_damage(cli, old, new):
    cli(f"{COMPARE} --games 1000 --out run")
    Path("run/tallies.npz").write_bytes(Path("run/tallies.npz").read_bytes().replace(old, new))
    assert "tallies.npz is damaged" in cli(f"{COMPARE} --games 2000 --out run").err


def test_an_interruption_while_drawing_leaves_the_earlier_results_whole(monkeypatch):
    simcards.compare("maija", "hider", "greedy", games=100, out="run")
    before = files_of("run")
    monkeypatch.setattr("simcards.report.charts.canvas.render", interrupt)
    with pytest.raises(KeyboardInterrupt):
        simcards.compare("maija", "hider", "greedy", games=200, out="run")
    assert files_of("run") == before


def test_a_file_that_windows_holds_for_a_moment_is_tried_again(monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def busy(*paths):
        if refusals:
            raise refusals.pop()
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", busy)
    store.RunFolder(Path()).write("note.csv", "whole")
    assert Path("note.csv").read_text() == "whole"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "150000 100000"}, 2),
        ({"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_the_default_jobs_honour_a_containers_quota(monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(16), raising=False)
    for name, text in {
        "proc/self/cgroup": "0::/pod/box",
        **{f"sys/fs/cgroup/{name}": text for name, text in files.items()},
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{text}\n")
    assert usable_cores(Path()) == cores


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
        if saved_deals():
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
    assert process.returncode == 130
    assert printed["partial"]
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
    reopen = simcards.load if reports == 1 else simcards.plot  # drawing is slow, and there is more to draw later on
    assert reopen("run").partial
    same_tables(study(out="run", plots=False), study())


def small_question():
    section = 'game = "sedma"\npolicies = "greedy"\nsentences = "never lead a seven"\ngames = 20\n'
    kinds = ['why = "last-trick"\nplayers = [2, 4]', 'kind = "advice"']
    Path("small.toml").write_text("format = 2\n" + "".join(f"[[section]]\n{section}{each}\n" for each in kinds))
    return "small.toml"


@pytest.mark.parametrize(
    "study",
    [
        lambda **running: simcards.tournament(
            "sedma", ["random", "greedy"], players="3,4", mixed=True, games=6, **running
        ),
        lambda **running: simcards.ask("burn-rule", players=2, field="greedy", games=900, **running),
        lambda **running: simcards.ask(small_question(), **running),
        lambda **running: simcards.simulate("maija", "greedy", players="2,3", games=1, **running),
        lambda **running: simcards.sweep("maija", "greedy", "save_trumps", players="2,3", games=1, **running),
    ],
    ids=["tournament", "endings", "pooled", "simulate", "sweep"],
)
def test_every_report_copes_with_whichever_plans_finish_first(study, monkeypatch):
    def some_finish(run, plan_sets, checkpoint):
        if plan_sets:
            play(run, [each for each, finishes in zip(plan_sets, finishing, strict=True) if finishes], checkpoint)
            raise KeyboardInterrupt

    play, counted, drawn = Run.play, [], set()
    monkeypatch.setattr(Run, "play", lambda run, plan_sets, checkpoint: counted.extend(plan_sets))
    study()
    monkeypatch.setattr(Run, "play", some_finish)
    for number, finishing in enumerate(itertools.product([False, True], repeat=len(counted))):  # noqa: B007
        with pytest.raises(simcards.Interrupted):
            study(out=f"run{number}")
        result = simcards.load(f"run{number}")
        assert result.partial
        assert result.answer
        assert "PARTIAL" in str(result)
        if not drawn.issuperset(result.charts):  # drawing is slow, and what a chart shows is worked out on loading
            drawn.update(simcards.plot(f"run{number}").charts)
    assert drawn


def test_plans_that_were_cut_off_unevenly_still_give_partial_results():
    def interrupt(played, planned):
        if played > 500_000:
            raise KeyboardInterrupt

    with pytest.raises(simcards.Interrupted) as caught:
        simcards.ask("burn-rule", games="1B", players=4, progress=interrupt)
    assert len(caught.value.result.tables["effects"]) == 4


def test_a_sweep_against_another_baseline_is_another_run(cli):
    command = "sweep maija greedy:hide_until={} --vary hide_until=0..5 --field greedy --games 40 --no-plots --out run"
    assert [cli(command.format(point)).code for point in (0, 5)] == [0, 2]


def test_no_tally_can_overflow_below_the_limits():
    most_scores, most_maija_moves, most_match_moves = 6 * WIN, 6 * 13_000, 4 * (4 * MAX_TARGET) * 48
    assert MAX_GAMES * max(most_scores, most_maija_moves, most_match_moves) < 2**63


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
@pytest.mark.parametrize("lack", [errno.ENOLCK, errno.ENOSYS])
def test_a_file_system_without_locks_is_not_taken_for_another_process(cli, monkeypatch, lack):
    def refuse(*arguments):
        raise OSError(lack, os.strerror(lack))

    monkeypatch.setattr("fcntl.flock", refuse)
    assert cli("simulate maija greedy --games 10 --no-plots --out run").code == 0
