"""Shells, pipes and environments as they really are."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import simcards
from simcards.commands import command

SIMCARDS = f"{shlex.quote(sys.executable)} -m simcards"


def test_table_sizes_add_up_and_variants_merge(cli):
    options = "--players 2 --players 3-4 --variant six-card --variant marriage --games 9 --no-plots --format json"
    for study in ("compare maija hider greedy", "ask save-trumps"):
        printed = cli(f"{study} {options}").json
        assert {(row["players"], row["rules"]) for row in printed["tables"]["effects"]} == {
            (players, "hand=6,trump=marriage") for players in (2, 3, 4)
        }
        assert cli("", *shlex.split(printed["command"])[1:], "--no-plots", "--format", "json").json == printed


def test_an_overridden_choice_is_not_dropped_in_silence(cli):
    assert "only the last one counts" in cli("replay maija greedy --seed 1 --seed=2").err


def test_a_printed_command_keeps_a_dashed_file_a_file(cli):
    assert "check sedma ./-dash.py:_dash" in cli("new-policy sedma ./-dash.py").out
    printed = cli("compare sedma ./-dash.py greedy --field ./-dash.py --games 9 --no-plots --format json").json
    assert cli("", *shlex.split(printed["command"])[1:], "--no-plots", "--format", "json").json == printed


def test_commands_are_quoted_for_windows_shells(monkeypatch):
    monkeypatch.setattr("simcards.commands.sys", type("Windows", (), {"platform": "win32"}))
    line = command("compare", r"C:\bots\a.py:b", "my bots.py:a", players="2,4", out="a b\\")
    assert line == r'simcards compare C:\bots\a.py:b "my bots.py:a" --players "2,4" --out "a b\\"'


def test_the_launcher_waits_for_its_child_on_windows(monkeypatch):
    monkeypatch.syspath_prepend(Path(simcards.__file__).parent.parent / "scripts")
    environment, outcomes = pytest.importorskip("environment"), [130, KeyboardInterrupt()]

    class Child:
        def wait(self):
            if isinstance(outcome := outcomes.pop(), BaseException):
                raise outcome
            return outcome

    monkeypatch.setattr(environment, "os", type("Windows", (), {"name": "nt"}))
    monkeypatch.setattr(environment.subprocess, "Popen", lambda arguments: Child())
    with pytest.raises(SystemExit, match="130"):
        environment.hand_over(Path("python"))


def test_closed_streams_stop_nothing():
    closed = subprocess.run(f"{SIMCARDS} simulate maija greedy --games 9 --no-plots --out run <&- >&- 2>&-", shell=True)
    assert (closed.returncode, simcards.load("run").games) == (0, 9)


def test_a_tuning_finishes_when_its_notices_have_no_reader():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = f"{SIMCARDS} tune maija greedy --generations 2 --trial-games 9 --games 9 --no-plots"
    environment = os.environ | {"MPLBACKEND": "no_such_backend"}
    done = subprocess.run(arguments, shell=True, stderr=writer, stdout=subprocess.PIPE, text=True, env=environment)
    os.close(writer)
    assert (done.returncode, "Parameters" in done.stdout) == (0, True)


def test_charts_are_drawn_under_any_backend(process):
    assert (
        process(
            "compare maija hider greedy --games 9 --out run", MPLBACKEND="module://matplotlib_inline.backend_inline"
        ).code
        == 0
    )
    assert Path("run/effects.png").exists()
