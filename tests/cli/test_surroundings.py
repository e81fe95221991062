"""Shells, pipes and environments as they really are."""

import contextlib
import errno
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from tables import SAMPLES

import simcards
from simcards.cli import with_wildcards_expanded
from simcards.cli.app import COMMANDS, app
from simcards.cli.streams import WindowsPipe
from simcards.core.shell import command

SIMCARDS = f"{shlex.quote(sys.executable)} -m simcards"


def test_table_sizes_add_up_and_variants_merge(cli):
    options = "--players 2 --players 3-4 --variant six-card --variant marriage --games 9 --no-plots --format json"
    for study in ("compare maija hider greedy", "ask save-trumps"):
        printed = cli(f"{study} {options}").json
        assert {(row["players"], row["rules"]) for row in printed["tables"]["effects"]} == {
            (players, "hand=6,trump=marriage") for players in (2, 3, 4)
        }
        assert cli("", *shlex.split(printed["command"])[1:], "--no-plots", "--format", "json").json == printed


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_option_that_is_no_list_is_refused_a_second_time(cli, name):
    for option in typer.main.get_command(app).get_command(None, name).params:
        if option.param_type_name == "option" and not option.multiple:
            code, _, err = cli(name, *2 * [option.opts[0], *([] if option.is_flag else ["1"])])
            assert code == 2
            assert f"{option.opts[0]} is given 2 times" in err


def test_a_repeat_is_told_by_parsing_and_not_by_its_look(cli):
    assert "--seed is given 2 times" in cli("replay maija greedy --seed 1 --seed=2").err
    assert "no saved run" in cli("plot run --title --title").err


@pytest.mark.parametrize(
    ("position", "option", "parts"),
    [
        ("maija --hand QS,3S,9H,4C,KD", "--attack", ["5H", "8H"]),
        ("maija --hand QS,3S,9H,4C,KD", "--discards", ["2H 3H", "2D 3D"]),
        ("sedma --hand 7C,AH,9S,KD --players 2", "--played", ["8C 9C", "AS 10S"]),
        ("sedma --hand 7C,AH,9S,KD", "--trick", ["AS", "8D"]),
    ],
)
def test_the_cards_of_a_position_add_up(cli, position, option, parts):
    words = f"advise {position} --field greedy --playouts 20 --format json"
    assert cli(words, option, parts[0], option, parts[1]).json == cli(words, option, " ".join(parts)).json


@pytest.fixture
def record_files():
    [record] = simcards.replay("sedma", "greedy")
    for name, content in (("a", record), ("b", record), ("bad", record | {"moves": []})):
        Path(name).write_text(json.dumps(content))


@pytest.mark.usefixtures("record_files")
@pytest.mark.parametrize(
    ("option", "told"),
    [
        ("", "{}, line 1: sedma"),
        ("--moves", "{}, line 1:\n"),
        ("--format csv", "\n{},1,"),
        ("--format json", '"file": "{}"'),
    ],
)
def test_several_files_are_refereed_and_named(cli, option, told):
    code, out, _ = cli(f"replay --file a --file b {option}")
    assert code == 0
    assert told.format("a") in out
    assert told.format("b") in out


@pytest.mark.usefixtures("record_files")
def test_a_bad_file_is_not_hidden_by_a_good_one(cli):
    code, _, err = cli("replay --file bad --file a")
    assert code == 2
    assert "bad, line 1" in err
    code, out, err = cli("replay --file bad --file gone --file a --keep-going")
    assert "a, line 1" in out
    assert "2 errors, and 1 good record" in err
    assert "only once" in cli("replay --file - --file -").err


def test_wildcards_are_expanded_for_windows_but_not_in_a_program_s_line():
    for name in ("me2.py", "me1.py", "x[1].py", "x1.py"):
        Path(name).touch()
    assert with_wildcards_expanded(["check", "me*.py", "you?.py"]) == ["check", "me1.py", "me2.py", "you?.py"]
    assert with_wildcards_expanded(["x[1]*", "x[1].py"]) == ["x[1].py", "x[1].py"]
    with contextlib.suppress(OSError):  # Windows allows no such name
        Path("cmd:me").touch()
    assert with_wildcards_expanded(["cmd:m*"]) == ["cmd:m*"]


@pytest.mark.parametrize(("cause", "code"), [(errno.EINVAL, 0), (errno.ENOSPC, 1)])
def test_a_windows_pipe_whose_reader_has_left_ends_quietly(cli, monkeypatch, cause, code):
    class Failing(io.StringIO):
        def write(self, text):
            raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr(sys, "stdout", WindowsPipe(Failing()))
    outcome = cli("replay sedma greedy --quiet")
    assert outcome.code == code
    assert bool(outcome.err) == bool(code)


def test_a_printed_command_keeps_a_dashed_file_a_file(cli):
    assert "check sedma ./-dash.py:_dash" in cli("new-policy sedma ./-dash.py").out
    printed = cli("compare sedma ./-dash.py greedy --field ./-dash.py --games 9 --jobs 1 --no-plots --format json").json
    assert cli("", *shlex.split(printed["command"])[1:], "--jobs=1", "--no-plots", "--format=json").json == printed


def test_commands_are_quoted_for_windows_shells(monkeypatch):
    monkeypatch.setattr("simcards.core.shell.sys", type("Windows", (), {"platform": "win32"}))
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
    assert closed.returncode == 0
    assert simcards.load("run").games == 9


def test_a_tuning_finishes_when_its_notices_have_no_reader():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = f"{SIMCARDS} tune maija greedy --generations 2 --trial-games 9 --games 9 --no-plots"
    environment = os.environ | {"MPLBACKEND": "no_such_backend"}
    done = subprocess.run(arguments, shell=True, stderr=writer, stdout=subprocess.PIPE, text=True, env=environment)
    os.close(writer)
    assert done.returncode == 0
    assert "Parameters" in done.stdout


def test_charts_are_drawn_under_any_backend(process):
    backend = "module://matplotlib_inline.backend_inline"
    shutil.copytree(SAMPLES / "run-format-3", "run")
    code, _, err = process("plot run --to chart.png", MPLBACKEND=backend)
    assert code == 0, err
    assert Path("chart.png").exists()
