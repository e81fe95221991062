"""A short path through each dependency. `.ci/lowest-versions` runs these at the lowest versions that we allow."""

import errno
import tomllib
from pathlib import Path

import filelock
import pytest
from packaging.requirements import Requirement

import simcards


def test_the_help_lists_the_commands(cli):
    assert "tournament" in cli("--help").out
    assert "--hand" in cli("advise --help").out


def test_a_wrong_or_repeated_option_is_refused(cli):
    assert cli("simulate sedma --gamse 9").code == 2
    assert cli("simulate sedma --games 9 --games 8").code == 2


def test_a_table_is_laid_out_and_a_wrong_record_is_refused(cli):
    assert "\n-----" in cli("rules sedma").out
    with pytest.raises(simcards.InputError, match="`game`"):
        list(simcards.referee({"format": 1}))


def test_a_simulation_is_saved_and_opens_again(cli):
    seats = cli("simulate sedma greedy --games 100 --no-plots --out run --format json").json["tables"]["seats"]
    assert simcards.load("run").tables["seats"].win_rate.tolist() == [row["win_rate"] for row in seats]


def test_a_comparison_of_a_compiled_policy_has_charts_and_a_page(cli, policy_file):
    policy_file("@sedma.policy\ndef high(view, rng): return cards.highest(view.legal)")
    code, _, err = cli("compare sedma bots.py greedy --games 500 --jobs 1 --out run")
    assert code == 0, err
    assert Path("run/effects.png").read_bytes().startswith(b"\x89PNG")
    assert "data:image/svg+xml" in Path("run/report.html").read_text(encoding="utf-8")


def test_a_tournament_has_an_equilibrium_and_a_heat_map(policy_file):
    policy_file("@sedma.policy\ndef twin(view, rng): return sedma.greedy(view, rng)")
    result = simcards.tournament("sedma", ["bots.py", "greedy"], games=100, jobs=1)
    assert result.tables["equilibrium"].share.sum() == pytest.approx(1)
    assert result.plot("matchups").axes


def test_a_tuning_finishes():
    result = simcards.tune("maija", "greedy", generations=2, trial_games=20, games=20)
    assert len(result.tables["progress"]) >= 2


def test_the_progress_bar_is_drawn(cli, monkeypatch):
    monkeypatch.setattr("simcards.cli.streams.Forgiving.isatty", lambda self: True, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert "games/s" in cli("simulate sedma greedy --games 100 --no-plots").err


def test_a_cluster_plays_the_same_games():
    pytest.importorskip("distributed")
    there = simcards.simulate("sedma", "greedy", games=100, cluster="local", jobs=1)
    assert there.tables["seats"].equals(simcards.simulate("sedma", "greedy", games=100).tables["seats"])


@pytest.mark.filterwarnings("ignore:flock")
def test_a_file_system_without_locks_is_not_taken_for_another_process(monkeypatch):
    def flock(*arguments):
        raise OSError(cause, "no locks here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    cause = errno.ENOSYS
    with filelock.FileLock("soft", timeout=0) as lock:
        assert lock.is_locked
    cause = errno.ENOLCK
    with pytest.raises(OSError, match="no locks here"):
        filelock.FileLock("none", timeout=0).acquire()


@pytest.mark.parametrize(("machine", "is_allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_the_last_numba_with_a_wheel(machine, is_allowed):
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    wanted = [each for each in map(Requirement, project["dependencies"]) if each.name == "numba"]
    bounds = [each.specifier for each in wanted if not each.marker or each.marker.evaluate(mac)]
    assert [each for each in bounds if "0.62.1" not in each] == []
    assert all("0.63.0" in each for each in bounds) == is_allowed
