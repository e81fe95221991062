"""Programs that play through the line protocol."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simcards
from simcards import cards, sedma
from simcards.games import find_game
from simcards.players.failures import MoveFailure
from simcards.players.programs import _read_answer

START = """\
import json, os, sys, time
print(os.getpid(), file=open("pids", "a"))
def say(text): print(text, flush=True)
for line in sys.stdin:
    request = json.loads(line)
    view = request["view"]
    move = json.dumps({"cards": view.get("legal", [] if view.get("table") else view["hand"])[:1]})
    """


def program(body="say(move)", after=""):
    Path("bot.py").write_text(f"{START}{body}\n{after}")
    return f"cmd:{shlex.quote(sys.executable)} -S bot.py"


def pids():
    return list(map(int, Path("pids").read_text().split()))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def still_running():
    return list(filter(is_running, pids()))


@sedma.policy(compiled=False)
def lowest(view, rng):
    return cards.lowest(view.legal)


@pytest.mark.parametrize(("game", "rules"), [("maija", {"hand": 6}), ("sedma", {"match": "deals:2"})])
def test_a_request_has_the_view_and_the_deal_so_far(game, rules):
    bot = program('print(line, end="", file=open("heard", "a")); say(move)')
    records = simcards.replay(game, ["greedy", bot], rules=rules)
    requests, table = map(json.loads, Path("heard").read_text().splitlines()), simcards.Table(game, 2, rules)
    for record in records:
        trick_ends = []
        for number, move in enumerate(record["moves"]):
            if table.seat == 1:
                request, view = next(requests), table.view()
                public = [each for each in record["moves"][:number] if each["cards"] or game == "maija"]
                assert request["format"] == 1
                assert request["game"] == game
                assert request["moves"] == public
                assert list(request["view"])[: len(view)] == list(view._fields)
                sizes = [cards.count(table.view(seat).hand) for seat in range(2)]
                assert request["view"]["hand_sizes"][:2] == sizes
                assert request["view"]["hand"] == cards.names(view.hand)
                assert request["view"]["rules"] == find_game(game).setup(2, rules).rules
                assert max(map(int, re.findall(r"\d+", json.dumps(request)))) < 2**53
                if game == "sedma":
                    own = [card for each in request["moves"] if each["seat"] == 0 for card in each["cards"]]
                    assert request["view"]["order"][0] == own[-10:]
                    assert request["trick_ends"] == trick_ends
            table.play(move["cards"])
            if game == "sedma" and not table.view().trick:
                trick_ends.append(sum(bool(each["cards"]) for each in record["moves"][: number + 1]))
    assert next(requests, None) is None
    assert len(pids()) == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_plays_as_its_twin_does_and_is_started_for_each_seat_and_worker_and_ended(jobs):
    bot = program(r'say("\ufeff" + move.lower() + "\r\n")', after="time.sleep(600)")
    played = simcards.compare("sedma", bot, lowest, field="greedy", players="2,4", games=40, jobs=jobs)
    assert played.tables["effects"].never_differed.all()
    assert played.warnings == []
    assert len(pids()) <= 2 * jobs
    assert still_running() == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("sys.exit(7)", ["exited with code 7", "It said nothing"]),
        ("sys.exit('my table is too short')", ["exited with code 1", "Its stderr ended with: my table is too short"]),
        ("print('{', end='', flush=True); time.sleep(600)", ["made no move for 3 s"]),
        ("while True: print('x' * 999, end='')", ["flooded its output", "xxx' and more"]),
        ("while True: print()", ["flooded its output", "blank lines"]),
        (r"os.write(1, (move + '\nthinking\n').encode())", ["flooded its output", "it said 'thinking'"]),
        ("say('pass')", ["answered nonsense", "It said 'pass'"]),
        ("""say('{"cards": ["7X"]}')""", ["answered nonsense", "'7X' is not a card"]),
        ("""say('{"cards": ["2C"]}')""", ["made an illegal move", "2C is not in seat 1's hand", "It said"]),
    ],
)
def test_a_failure_is_named_with_what_was_sent_and_said(cli, body, expected):
    bot, timeout = program(body), 3 if "sleep" in body else 60
    code, out, err = cli(f"simulate sedma --games 10 --jobs 1 --move-timeout {timeout} greedy", bot)
    assert code == 1
    assert out == ""
    for part in (*expected, f"the policy {bot} ", "deal 0, seat 1", "simcards replay"):
        assert part in err
    assert json.loads(re.search("It was sent: (.*)", err)[1])["view"]["seat"] == 1
    assert still_running() == []


def test_three_sedma_players_are_told_which_cards_are_left_out():
    simcards.replay(
        "sedma", ["greedy", "greedy", program('print(view["left_out"], file=open("heard", "w")); say(move)')]
    )
    assert Path("heard").read_text() == "['8C', '8D']\n"


def test_one_process_never_serves_two_seats_of_a_game():
    bot = program('print(os.getpid(), view["seat"], file=open("heard", "a")); say(move)')
    simcards.simulate("sedma", bot, games=3, jobs=1)
    served = set(Path("heard").read_text().splitlines())
    assert len(served) == len(pids()) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans over")
def test_what_a_hung_program_has_started_ends_too_even_in_a_session_of_its_own(cli):
    daemon = "import os, time; os.fork() and os._exit(0); print(os.getpid(), file=open('pids', 'a')); time.sleep(600)"
    start = f"__import__('subprocess').run([sys.executable, '-S', '-c', {daemon!r}], start_new_session=True)"
    assert cli("simulate sedma --games 1 --jobs 1 --move-timeout 2", program(f"{start}; time.sleep(600)")).code == 1
    assert len(pids()) == 2
    assert still_running() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_it_is_ended_even_if_simcards_is_killed():
    bot = program("time.sleep(600)")
    run = subprocess.Popen([sys.executable, "-m", "simcards", "simulate", "sedma", bot, "--games", "9", "--jobs", "2"])
    while not (Path("pids").exists() and pids()):
        assert run.poll() is None
        time.sleep(0.05)
    run.kill()
    run.wait()
    deadline = time.monotonic() + 60
    while still_running():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_shell_reads_the_command_and_stderr_is_passed_on(capfd):
    bot = program("print(sys.argv[1:], file=sys.stderr); say(move)")
    simcards.replay("sedma", f"{bot} '$HOME and' * ; > x")
    assert "['$HOME and', '*', ';', '>', 'x']" in capfd.readouterr().err
    assert not Path("x").exists()


@pytest.mark.parametrize(
    ("given", "reason"),
    [("cmd:", "names no program"), ("cmd:no-such-thing", "no program 'no-such-thing'"), ("cmd:a 'b", "can't be read")],
)
def test_a_wrong_command_is_bad_input(cli, given, reason):
    code, _, err = cli("simulate sedma", given)
    assert code == 2
    assert reason in err


@given(
    st.one_of(
        st.binary(),
        st.recursive(st.none() | st.text("7HQS10 "), st.lists).map(lambda each: json.dumps({"cards": each}).encode()),
    )
)
def test_any_answer_is_a_set_of_cards_or_nonsense(line):
    try:
        move = _read_answer(line)
    except MoveFailure as failure:
        assert failure.action == "answered nonsense"
    else:
        assert cards.count(move) == len(json.loads(line)["cards"])


@pytest.mark.parametrize("line", [b"[" * 60_000, b'{"notes": ' + b"[" * 60_000, b'{"cards": ["\xff"]}'], ids=len)
def test_an_answer_that_cannot_be_decoded_is_nonsense(line):
    with pytest.raises(MoveFailure, match="answered nonsense"):
        _read_answer(line)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_javascript_bot_of_the_docs_passes_the_check_and_beats_random():
    page = (Path(__file__).parents[2] / "docs" / "any-bot.md").read_text(encoding="utf-8")
    Path("bot.js").write_text(re.search(r"```js\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    assert "passed" in simcards.check("sedma", "cmd:node bot.js", games=4, jobs=1).lead
    result = simcards.compare("sedma", "cmd:node bot.js", "random", players=2, games=200, jobs=1)
    assert result.tables["effects"].verdict[0] == "helps"


def test_a_saved_run_knows_its_source_file_but_not_its_log(cli):
    def run(body):
        return cli(
            "simulate sedma --players 2 --games 4 --jobs 1 --no-plots --out run --resume", f"{program(body)} pids"
        )

    assert run("say(move)").code == 0
    assert "Resuming" in run("say(move)").err
    assert "different run" in run("say(move); rare = False").err
