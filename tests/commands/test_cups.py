"""Tournaments and checks of a whole folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tables import SAMPLES

import simcards
from simcards.run.runner import PlanRunner

PLAIN = "@sedma.policy(compiled=False)\ndef bot(view, rng):\n    "
GOOD = {
    "alice": "from helpers import low\n" + PLAIN + "return low(view)",
    "bob": "from alice import bot as hers\none = sedma.expert.using(burns=False)\ntwo = sedma.greedy.using()",
    "helpers": "def low(view): return cards.lowest(view.legal)",
    "idle": "def forgot(view, rng): return 0",
}
BAD = {
    "syntax": ("def oops(:", "doesn't load", "SyntaxError"),
    "leaves": ("import os\nos._exit(0)", "doesn't load", "exited with code 0"),
    "typed": ("@sedma.policy\ndef bot(view, rng): return view.hnd", "doesn't compile", "no field 'hnd'"),
    "cheat": ("@sedma.policy\ndef bot(view, rng): return view.hand", "illegal", "a move is one card"),
    "hog": (PLAIN + "return 10 ** 10 ** (view.players + 8)", "stuck", "made no move for 2 s"),
    "late": (
        PLAIN + "return sedma.random(view, rng) if rng.below(900) else __import__('os')._exit(3)",
        "crashed",
        "code 3",
    ),
}
CUP = "tournament sedma --players 2 --no-plots --format json"


@pytest.fixture
def folder(policy_file):
    def fill(files, name="class"):
        for stem, body in files.items():
            policy_file(body, f"{name}/{stem}.py")
        Path(name, "._alice.py").write_bytes(b"\0\5")

    return fill


@pytest.fixture
def played(monkeypatch):
    """The labels in each lineup that is played."""
    lineups, play = set(), PlanRunner.play

    def noting(runner, first, deals):
        if runner.plan.rotate:
            lineups.update(frozenset(each.label for each in seating) for seating in runner.plan.seatings)
        return play(runner, first, deals)

    monkeypatch.setattr(PlanRunner, "play", noting)
    return lineups


def test_a_cup_finishes_whatever_its_entrants_do_as_if_they_had_never_entered(cli, folder):
    folder(GOOD)
    clean = cli(f"{CUP} class/ random --games 300 --mixed --jobs 1")
    assert "class/idle.py has no sedma policy" in clean.err
    assert "helpers" not in clean.err
    folder({stem: body for stem, (body, _, _) in BAD.items()})
    options = "--games 300 --mixed --jobs 2 --move-timeout 2 --on-failure disqualify --out cup"
    cup = cli(f"{CUP} class/ random cmd:no-such-thing {options}").json
    out = {row["policy"].partition(".py")[0].removeprefix("class/"): row for row in cup["tables"].pop("disqualified")}
    assert cup["tables"] == clean.json["tables"]
    assert cup["games"] == clean.json["games"]
    entered = {row["policy"] for row in cup["tables"]["standings"]}
    assert entered == {"class/alice.py:bot", "class/bob.py:one", "class/bob.py:two", "random"}
    assert out.pop("cmd:no-such-thing")["status"] == "doesn't load"
    assert {stem: row["status"] for stem, row in out.items()} == {stem: status for stem, (_, status, _) in BAD.items()}
    for stem, (_, _, reason) in BAD.items():
        assert reason in out[stem]["reason"]
    assert [stem for stem, row in out.items() if row["deal"] is None] == ["leaves", "syntax", "typed"]
    for stem in ("syntax", "typed", "cheat"):
        code, _, err = cli(out[stem]["replay"].removeprefix("simcards "))
        assert code == 1
        assert BAD[stem][2] in err
    assert "7 entrants were disqualified" in cup["lead"]
    assert len(simcards.load("cup").tables["disqualified"]) == 7


def test_check_has_a_row_for_each_policy(cli, folder):
    failing = ("syntax", "cheat")
    folder({"alice": PLAIN + "return sedma.random(view, rng)", "idle": ""})
    folder({stem: BAD[stem][0] for stem in failing})
    code, out, _ = cli("check sedma class --players 2 --games 20 --jobs 1 --format json")
    found = json.loads(out)
    assert [(row["policy"], row["status"]) for row in found["tables"]["policies"]] == [
        ("class/alice.py:bot", "fine"),
        ("class/cheat.py:bot", "illegal"),
        ("class/syntax.py", "doesn't load"),
    ]
    assert code == 1
    assert found["lead"] == "1 of 3 passed, and 2 failed."
    assert "class/idle.py has no sedma policy" in found["warnings"][0]


def test_too_few_are_left(cli, folder):
    folder({"syntax": BAD["syntax"][0]})
    code, _, err = cli(f"{CUP} class/ greedy random --jobs 1")
    assert code == 1
    assert "--on-failure disqualify" in err
    result = simcards.tournament(
        "sedma", ["class", "greedy"], players=2, on_failure="disqualify", jobs=1, out="cup", plots=False
    )
    assert result.lead == "1 entrant was disqualified. That leaves only greedy, so there are no standings."
    assert list(result.tables["standings"].policy) == []
    folder({"syntax": "mended = sedma.random.using()"})
    assert len(cli(f"{CUP} class/ greedy --games 10 --jobs 1 --out cup").json["tables"]["standings"]) == 2


@pytest.mark.parametrize("options", ["--games 300 --mixed --players 3", "--precision 4% --games 100k"])
def test_a_late_entrant_or_an_edited_file_plays_only_its_own_pairings(cli, folder, played, options):
    def hold():
        played.clear()
        again = cli(f"{CUP} class/ greedy random {options} --jobs 1 --out cup --resume").json
        newly = set(played)
        assert again == cli(f"{CUP} class/ greedy random {options} --jobs 1").json
        return newly

    folder({"bob": "bot = sedma.expert.using(burns=False)"})
    hold()
    folder({"alice": PLAIN + "return cards.lowest(view.legal)"})
    late = hold()
    folder({"alice": PLAIN.replace("bot", "renamed") + "return cards.highest(view.legal)"})
    edited = hold()
    Path("class/bob.py").unlink()
    hold()
    if "--mixed" in options:  # a new entrant may make all play on to reach a precision; mixed tables are shared anew
        pairs = [{frozenset(lineup) for lineup in each if len(lineup) == 2} for each in (late, edited)]
        assert pairs == [
            {frozenset([f"class/alice.py:{name}", other]) for other in ("class/bob.py:bot", "greedy", "random")}
            for name in ("bot", "renamed")
        ]


def test_an_entrant_that_is_broken_for_one_run_keeps_its_pairings(cli, folder, played):
    command = f"{CUP} class/ greedy random --games 200 --jobs 1 --on-failure disqualify --out cup"
    mended = {"bob": "bot = sedma.expert.using(burns=False)"}
    folder(mended)
    first = cli(command).json
    folder({"bob": "def oops(:"})
    assert len(cli(command).json["tables"]["disqualified"]) == 1
    folder(mended)
    played.clear()
    assert cli(command).json == first
    assert not played


def test_a_folders_trained_players_enter_and_all_else_is_named(cli, folder):
    folder({"bob": "import kit.parts\nbot = sedma.greedy.using()", "kit/parts": "", "old/ann": ""})
    shutil.copy(SAMPLES / "player-format-1.npz", "class/net.npz")
    np.savez("class/model.npz", weights=[1])
    Path("class/bot.py.txt").touch()
    found = cli(f"{CUP} class/ --games 8 --jobs 1").json
    assert {row["policy"] for row in found["tables"]["standings"]} == {"class/bob.py:bot", "class/net.npz"}
    [warning] = found["warnings"]
    assert warning.endswith("leaves out class/model.npz, class/bot.py.txt and class/old.")


@pytest.mark.parametrize(
    "other",
    ["greedy expert", "greedy random expert --seed 2", "greedy random --mixed", "greedy random expert --games 8"],
)
def test_any_other_change_is_still_refused(cli, other):
    assert cli(f"{CUP} greedy random --games 100 --out cup").code == 0
    before = Path("cup/result.json").read_text()
    code, _, err = cli(f"{CUP} --out cup {other} {'' if '--games' in other else '--games 100'}")
    assert code == 2
    assert "cup holds" in err
    assert Path("cup/result.json").read_text() == before


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("tournament sedma empty greedy", "no .py file"),
        ("compare sedma empty greedy", "is a folder"),
        ("tournament sedma --on-failure skip", "Choose from: stop, disqualify"),
        ("tournament sedma missing.py greedy --on-failure disqualify", "does not exist"),
    ],
)
def test_bad_input(cli, command, reason):
    Path("empty").mkdir()
    code, _, err = cli(command)
    assert code == 2
    assert reason in err


def test_one_files_habits_do_its_classmates_no_harm(cli, folder):
    folder({
        "ann": "import os\nos.chdir(os.path.dirname(__file__))\nbot = sedma.greedy.using()",
        "bea": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nbot = sedma.random.using()",
        "random": PLAIN + "return __import__('os').chdir('/') or cards.lowest(view.legal)",
        "sam": PLAIN + "return open('class/sam.py').close() or cards.highest(view.legal)",
        "zoe": "import gc, random\ngc.collect()\nprint(random.Random(1))\nbot = sedma.expert.using()",
    })  # fmt: skip
    tables = cli(f"{CUP} class/ --games 8 --jobs 1 --on-failure disqualify --out cup").json["tables"]
    assert len(tables["standings"]) == 5
    assert tables["disqualified"] == []
    assert cli("compare sedma class/ann.py greedy --games 8 --jobs 1 --no-plots --out here").code == 0
    assert Path("here/result.json").exists()


def test_labels_hold_in_a_cup_that_may_disqualify():
    options = {"players": 2, "games": 100, "labels": {"greedy": "Ann"}, "on_failure": "disqualify"}
    standings = simcards.tournament("sedma", ["greedy", "random"], **options).tables["standings"]
    assert standings.policy.tolist() == ["Ann", "random"]
