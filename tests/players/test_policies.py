"""Users' policies: loading, parameters, caching, and what a failure looks like."""

import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import pytest

import simcards
from simcards import cards, maija, sedma

LOWEST = """
    @maija.policy
    def timid(view, rng, keep: Annotated[int, simcards.Range(0, 5)] = 0):
        return maija.greedy(view, rng, keep)
"""
RELEASE_AT = 0


def first_seat(policy, game="maija"):
    return simcards.simulate(game, [policy, "greedy"], games=2000, jobs=1).tables["seats"].win_rate[0]


def test_a_policy_from_a_file_takes_parameters(policy_file):
    policy_file(LOWEST)
    assert first_seat("bots.py") == first_seat("bots.py:timid") == first_seat("hider")
    assert first_seat("bots.py:timid:keep=3") == first_seat("greedy:hide_until=3") != first_seat("hider")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(policy_file, encoding):
    text = Path(policy_file(LOWEST)).read_text() + "\n\n# hyvä\n"
    Path("BOTS.PY").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert first_seat("BOTS.PY:timid") == first_seat("hider")


def test_parameters_arrive_as_their_types():
    @maija.policy
    def typed(view, rng, whole=1, *, share: float = 1, flag: bool = False):
        is_right = isinstance(whole, int) and whole == -3 and share == 0.25 and isinstance(flag, bool) and flag
        return maija.hider(view, rng) if is_right else maija.greedy(view, rng)

    assert first_seat(typed.using(whole="-3", share="0.25", flag="TRUE")) == first_seat("hider") != first_seat(typed)


def test_a_changed_global_is_noticed_as_in_a_notebook(monkeypatch):
    def release_point(depth):
        return release_point(depth - 1) if depth else RELEASE_AT

    @maija.policy
    def mine(view, rng):
        return maija.greedy(view, rng, hide_until=release_point(2))

    assert first_seat(mine) == first_seat("hider")
    monkeypatch.setitem(globals(), "RELEASE_AT", 52)
    assert first_seat(mine) == first_seat("greedy")


def test_namesakes_in_two_folders_and_their_helper_modules_stay_apart(policy_file):
    for folder, point in (("v1", 0), ("v2", 52)):
        policy_file(
            "import helpers\n@maija.policy\ndef bot(view, rng): return helpers.play(view, rng)", f"{folder}/bots.py"
        )
        policy_file(f"def play(view, rng): return maija.greedy(view, rng, {point})", f"{folder}/helpers.py")
    assert first_seat("v1/bots.py:bot") == first_seat("hider")
    assert first_seat("v2/bots.py:bot") == first_seat("greedy")


def test_compiled_code_is_reused_until_it_is_edited_or_damaged(cli, policy_file, monkeypatch, new_workers):
    def notices(pick, remark=""):
        helper = f"def pick(view): return cards.{pick}(view.legal)"
        policy_file(f"{helper}\n@sedma.policy\ndef bot(view, rng): return pick(view)\n{remark}")
        code, _, err = cli("simulate sedma bots.py --games 9 --jobs 1 --no-plots --out", tempfile.mkdtemp(dir="."))
        assert code == 0, err
        return err

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("cache").absolute()))
    assert "Compiling the Sedma engine" in notices("lowest")
    assert "Compiling" not in notices("lowest", "# a remark")
    policy_code = list(Path("cache").rglob("*play_turns*.nbc"))
    assert notices("highest").count("Compiling") == 1
    for file in policy_code:
        file.write_bytes(b"damaged")
    assert "Compiling the policy" in notices("lowest")


def test_a_recursive_helper_works_in_a_second_process_too(cli, policy_file):
    policy_file("""
        def depth(n): return 1 + depth(n - 1) if n else 0
        @sedma.policy
        def bot(view, rng): return cards.nth(view.legal, depth(2) % cards.count(view.legal))
    """)
    command = "replay sedma bots.py --format json"  # which loads the file in a new worker each time
    assert cli(command).json == cli(command).json


def test_helpers_work_compiled():
    @sedma.policy
    def any_legal(view, rng):
        moves = sedma.legal_moves(view)
        return moves[rng.below(len(moves))]

    @maija.policy
    def most_cards(view, rng):
        best = cards.NONE
        for move in maija.legal_moves(view):
            best = move if cards.count(move) > cards.count(best) else best
        return best

    assert first_seat(any_legal, "sedma") == first_seat("random", "sedma")
    assert first_seat(most_cards) > first_seat("random")


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("return view.hnd", "The view has no field 'hnd'"),
        ("return view.hand / 2", "It returns a float64"),
        ("return view.hand > 0", "It returns a bool"),
        ("return cards.smallest(view.hand)", "simcards.cards has no 'smallest'"),
        ("return cards.parse('QS')", "Parse them at the top of the file"),
        ("return cards.lowest_n(view.hand)", "missing a required argument"),
        ("for card in view.hand: return card", "cards.each"),
        ("return sum(card for card in cards.each(view.hand))", "Generator expressions"),
        ("return max(maija.legal_moves(view), key=cards.count)", "take no key"),
        ("return nothing", "'nothing' is not defined"),
        ("SEEN.append(1)", "keeps no memory"),
        ("view.hand = 1", "read-only"),
    ],
)
def test_a_policy_that_does_not_compile_gets_its_line_and_a_hint(cli, policy_file, statement, hint):
    policy_file(f"SEEN = [0]\n@maija.policy\ndef bot(view, rng):\n    {statement}\n    return 0")
    code, out, err = cli("simulate maija bots.py:bot --quiet")
    assert code == 1
    assert out == ""
    assert f'bots.py", line 7\n    {statement}\n' in err
    assert hint in err
    assert err.splitlines()[4:] == ["To run it as ordinary Python instead, write @maija.policy(compiled=False)."]


FAILURES = {
    "return 1 // view.stock_size": ["raised an exception", "line 7, in bot", "ZeroDivisionError"],
    "return view.known[view.players + 2]": ["raised an exception", "IndexError"],
    "return rng.below(0)": ["raised an exception", "at least 1"],
    "return None": ["returned no move"],
    "return maija.MAIJA | cards.ACES": ["illegal move", "It played QS AC AD AH AS, but"],
    "return 1 << 60": ["illegal move", "not a set of cards"],
}
# They are all in one policy, so that they cost one compile.
FAILING = "\n".join(
    [
        "@maija.policy",
        "def bot(view, rng, case: int = -1):",
        "    if view.stock_size == 0 and view.idle == 9:",
        *(f"        if case == {case}: {statement}" for case, statement in enumerate(FAILURES)),
        "    return maija.greedy(view, rng)",
    ]
)


@pytest.mark.parametrize(("case", "expected"), list(enumerate(FAILURES.values())), ids=list(FAILURES))
def test_a_failure_stops_the_run_and_can_be_replayed(cli, policy_file, case, expected):
    command = f"compare maija {policy_file(FAILING)}:bot:case={case} greedy --quiet"
    code, out, err = cli(f"{command} --jobs 2 --out run")
    assert code == 1
    assert out == ""
    for part in [*expected, "the policy bots.py:bot", "in deal ", "seat ", "idle=9", "hand=["]:
        assert part in err
    assert "simcards/" not in err
    assert not Path("run").exists()
    assert cli(f"{command} --jobs 1").err == err
    again = cli("", *shlex.split(err.partition("To see it again: simcards")[2]), "--quiet")
    assert again.code == 1
    assert again.err == err
    assert "attacks seat" in again.out


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:", "SyntaxError"),
        ("raise KeyError('early')", "KeyError: 'early'"),
        ("@maija.policy\ndef bot(view): return 0", "must take (view, rng)"),
        ("@maija.policy\ndef bot(view, rng, name='x'): return 0", "int, float or bool"),
        ("import random\n@maija.policy\ndef bot(view, rng): return random.randrange(2)", "Use rng.below"),
        ("import numpy as np\n@maija.policy\ndef bot(view, rng): return np.random.randint(2)", "Use rng.below"),
    ],
)
def test_a_broken_file_is_a_failed_policy(cli, policy_file, source, message):
    policy_file(source)
    code, _, err = cli("check maija bots.py:bot")
    assert code == 1
    assert message in err


def test_a_default_outside_its_range_is_refused():
    def bot(view, rng, keep: Annotated[int, simcards.Range(0, 5)] = 6):
        return keep

    with pytest.raises(simcards.PolicyError, match=r"range 0\.\.5"):
        maija.policy(bot)


def test_check_finds_a_policy_that_fails_only_under_a_house_rule(cli, policy_file):
    policy_file("@maija.policy\ndef bot(view, rng): return maija.greedy(view, rng) if view.trumps else 0")
    assert cli("check maija bots.py --players 4 --games 50 --jobs 1").code == 0
    assert "--rule trump=marriage" in cli("check maija bots.py --games 50 --jobs 1").err


def test_check_finds_a_mistake_that_only_python_raises(cli, policy_file):
    policy_file("""
        @sedma.policy
        def bot(view, rng):
            for _ in range(view.players / 2):
                return cards.lowest(view.legal)
    """)
    code, _, err = cli("check sedma bots.py --games 20 --jobs 1")
    assert code == 1
    assert "TypeError: 'float' object" in err


def test_ordinary_python_around_a_policy_is_accepted(cli):
    Path("bots.py").write_text(
        "from __future__ import annotations\nfrom simcards.maija import greedy, policy\n"
        "def point(low=1, *, high): return high - low\n"
        "@policy\ndef bot(view: View, rng: Rng, high: int = 1) -> int:\n"
        "    print(view.seat)\n    return greedy(view, rng, point(high=high))\n"
    )
    printed = cli("replay maija bots.py --format json")
    assert printed.json["moves"] == cli("replay maija hider --format json").json["moves"]
    assert cli("simulate maija bots.py --games 2 --jobs 1 --no-plots --format json").json["games"] == 2
