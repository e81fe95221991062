"""What users type."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simcards
from simcards import InputError, maija
from simcards.cli.app import COMMANDS
from simcards.commands.sweep.values import read_vary
from simcards.core import inputs
from simcards.core.shell import exact_percent, short_count
from simcards.games import find_game
from simcards.players.loading import find_policy

NAMES = [name for group in COMMANDS.values() for name in group]
PATH_COMMANDS = [
    "simulate maija {}.py",
    "simulate maija greedy --out {}",
    "plot {}",
    "ask {}",
    "replay --file {}",
    "new-policy maija {}.py",
]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate maja greedy", "Did you mean maija?"),
        ("simulate maija gredy", "Did you mean greedy?"),
        ("simulate sedma hider", "unknown sedma policy"),
        ("simulate maija greedy:hide_untill=3", "Did you mean hide_until?"),
        ("simulate maija greedy:hide_until=soon", "takes a whole number"),
        ("simulate maija greedy:hide_until=99", "range -1..52"),
        ("simulate maija greedy:hide_until", "name=value"),
        ("simulate maija greedy --rule hnd=5", "Did you mean hand?"),
        ("simulate maija greedy --rule trump=spades", "turned, clubs, diamonds, hearts or marriage"),
        ("simulate maija greedy --rule hand=3 --rule hand=4", "both 3 and 4"),
        ("simulate sedma greedy --rule match=wins:0", "N from 1"),
        ("simulate maija greedy --variant threecard", "Did you mean three-card"),
        ("simulate sedma greedy --players 5", "2, 3 or 4 players"),
        ("simulate maija greedy --players 6-2", "2,4 or 2-6"),
        ("simulate maija greedy random --players 3", "2 policies can't fill 3 seats"),
        ("simulate maija", "name a policy"),
        ("simulate maija gone.py:bot", "does not exist"),
        ("simulate maija greedy --games 0", "at least 1"),
        ("simulate maija greedy --games lots", "such as 200000"),
        ("simulate maija greedy --games 1e13", "limited to 1,000,000,000,000"),
        ("simulate maija greedy --games 1e999", "limited to"),
        ("simulate maija greedy --seed -1", "--seed must be"),
        ("simulate maija greedy --jobs 0", "--jobs must be"),
        ("simulate maija greedy --format xml", "'table', 'json', 'csv', 'markdown'"),
        ("simulate maija greedy --game 5", "--games"),
        ("simulate maija greedy --games 1B --out a-file/run", "can't be written"),
        ("simulate maija greedy --games 1B --out a-file", "it is a file"),
        ("compare maija greedy", "BASELINE"),
        ("compare maija hider greedy --margin wide", "0.25%"),
        ("compare maija hider greedy --precision 0", "--precision must be"),
        ("compare maija hider greedy --margin 0.25", "Write 0.25% or 25%"),
        ("sweep maija greedy --vary hide_until=0:10:2", "LO..HI:STEP"),
        ("tournament maija greedy greedy", "two different policies"),
        ("sweep maija greedy --vary hide=1..2", "unknown parameter"),
        ("sweep maija greedy --vary hide_until=5..1", "lower end first"),
        ("sweep maija search --vary playouts=1..1000000", "limited to 200 values"),
        ("tune sedma greedy", "has no parameters"),
        ("replay maija greedy --find burn", "stalemate, loss"),
        ("replay", "name a game"),
        ("replay --file gone.jsonl", "does not exist"),
        ("review --file .", "can't be read"),
        ("ask hide-maja", "Did you mean hide-maija?"),
        ("ask hide-maija --rule burn=off", "unknown maija rule"),
        ("ask count-cards --rule burn=all", "player, side"),
        ("plot nowhere", "no saved run"),
        ("new-policy maija bot.doc", "or .py for Python"),
        ("simulat", "simulate"),
        ("simulate maija greedy --variant three-card --variant six-card", "set hand to both 3 and 6"),
        (f"simulate maija greedy --seed {'0' * 100}7", "too long"),
        (f"simulate maija greedy --seed 1.{'0' * 40}1", "whole number"),
        ("simulate maija greedy --move-timeout soon", "number of seconds"),
        *((command.format("~nosuchuser/x"), "a user who isn't known") for command in PATH_COMMANDS),
        ("simulate maija a\0b.py", "no file's name can have"),
        ("ask a\0b", "no file's name can have"),
        ("plot a\0b", "no file's name can have"),
    ],
)
def test_bad_input_gets_exit_2_and_a_line_that_names_the_fix(cli, command, message):
    Path("a-file").write_text("")
    code, out, err = cli(command)
    assert code == 2
    assert out == ""
    assert message in err
    assert len(err.splitlines()) == 1


@pytest.mark.parametrize("text", ["2000000", "2M", "2m", "2000k", "2e6", "2_000_000", "2,000,000", " 0.002B ", 2e6])
def test_ways_to_write_a_number_of_games(text):
    assert inputs.read_count(text) == 2_000_000


@given(st.integers(1, inputs.MAX_GAMES))
def test_counts_are_read_as_they_are_printed(count):
    assert inputs.read_count(short_count(count)) == inputs.read_count(f"{count:,}") == count


@given(st.floats(1e-9, 0.99))
def test_percentages_are_read_as_they_are_printed(fraction):
    assert inputs.read_fraction(exact_percent(fraction), "it") == fraction


@given(st.sets(st.integers(2, 6), min_size=1))
def test_table_sizes_are_read_in_any_order(sizes):
    assert inputs.read_players(", ".join(map(str, sorted(sizes, reverse=True)))) == sorted(sizes)


@given(st.integers(-1, 52), st.booleans())
def test_a_policy_is_read_as_it_is_printed(hide_until, save_trumps):
    policy = maija.greedy.using(hide_until=hide_until, save_trumps=save_trumps)
    assert find_policy(find_game("maija"), str(policy)).values == policy.values


@given(st.text() | st.text("0123456789.,-_:=ekM% "))
def test_any_text_is_read_or_refused_cleanly(text):
    readers = [
        inputs.read_count,
        inputs.read_players,
        lambda text: inputs.read_fraction(text, "it"),
        lambda text: read_vary(maija.greedy, f"hide_until={text}"),
        lambda text: find_policy(find_game("maija"), f"greedy:{text}"),
        lambda text: find_game("sedma").setup(4, {"match": f"wins:{text}"}),
    ]
    for read in readers:
        try:
            read(text)
        except InputError as error:
            assert str(error).endswith(".")


def test_letter_case_does_not_matter(cli):
    plain = cli("simulate maija greedy --rule trump=hearts --rule stock=false --games 99 --no-plots --format json")
    loud = cli("simulate Maija GREEDY --rule Trump=Hearts,STOCK=False --games 99 --no-plots --format JSON")
    assert plain.json == loud.json


def test_an_unknown_keyword_is_not_swallowed():
    with pytest.raises(TypeError, match="gmaes"):
        simcards.simulate("maija", "greedy", gmaes=5)


def test_help_imports_nothing_heavy():
    program = "import sys; from simcards.cli import run; run(['--help']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tournament" in modules
    assert not {"numba", "numpy", "pandas", "matplotlib", "scipy"} & set(modules)


@pytest.mark.parametrize("module", [simcards, simcards.cards, simcards.maija, simcards.sedma])
def test_every_public_name_exists(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def test_help_has_every_command_once_and_the_main_jobs_first(cli):
    listed = re.findall(r"^  ([a-z-]+)  ", cli("--help").out.partition("-h, --help")[2], re.MULTILINE)
    assert listed[:3] == ["ask", "theory", "tips"]
    assert sorted(listed) == sorted(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_commands_help_is_free_of_python_and_offers_a_table_only_where_there_are_some(cli, name):
    code, out, _ = cli(f"{name} -h")
    assert code == 0
    assert re.findall(r"<str>|<list|\{[A-Z_]+\}", out) == []
    assert ("--table" in out) == (name not in ("replay", "new-policy"))


def test_help_says_that_an_option_repeats_unless_one_value_can_list_them_all(cli):
    options = re.split(r"\n  (?=--)", cli("compare --help").out)
    assert [each.split()[0] for each in options if "[repeatable]" in each] == ["--field", "--rule", "--variant"]
