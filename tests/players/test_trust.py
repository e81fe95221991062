"""The code that plays is the code that was written, or the user hears of it."""

import pickle
import sys
import uuid
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest

import simcards
from simcards import cards, maija, sedma
from simcards.jit.snapshot import digest
from simcards.players.built_ins import ask_plainly
from simcards.players.entrant import Entrant
from simcards.players.tracebacks import LineTracer
from simcards.table import agreement

RELEASE = np.zeros(200_000, np.int64)


def effect(policy):
    return simcards.compare("maija", policy, "greedy", players=2, games=2000, jobs=1).tables["effects"].effect[0]


@pytest.mark.parametrize(
    ("settings", "statement"),
    [
        ("HIDE = {}", "chosen = settings; return maija.greedy(view, rng, chosen.HIDE)"),
        (
            "import numba\n@numba.vectorize(['int64(int64)'])\ndef hide(seat): return {}",
            "return maija.greedy(view, rng, settings.hide(0))",
        ),
    ],
    ids=["aliased", "vectorized"],
)
def test_what_cannot_be_captured_is_neither_cached_nor_resumed_after_an_edit(cli, policy_file, settings, statement):
    policy_file(f"import settings\n@maija.policy\ndef bot(view, rng):\n    {statement}")
    command = "compare maija bots.py greedy --players 2 --games 2000 --jobs 1 --no-plots --format json"
    for point, same in ((0, "hider"), (52, "greedy")):
        policy_file(settings.format(point), "settings.py")
        assert cli(command).json["tables"]["effects"][0]["effect"] == effect(same)
    again = cli(command)
    assert "Playing afresh" in again.err
    assert "Compiling the policy" in again.err


def test_an_installed_module_is_followed(policy_file, monkeypatch):
    policy_file("HIDE = 0", "site-packages/club_settings.py")
    monkeypatch.syspath_prepend("site-packages")
    policy_file(
        "import club_settings\n@maija.policy\ndef bot(view, rng): return maija.greedy(view, rng, club_settings.HIDE)"
    )
    assert effect("bots.py") == effect("hider")
    policy_file("HIDE = 52", "site-packages/club_settings.py")
    assert effect("bots.py") == 0


def test_an_array_is_copied_when_it_is_frozen(monkeypatch):
    @maija.policy
    def bot(view, rng):
        return maija.greedy(view, rng, hide_until=RELEASE[view.seat])

    monkeypatch.setitem(globals(), "RELEASE", RELEASE.copy())
    assert effect(bot) == effect("hider")
    RELEASE[:] = 52
    assert effect(bot) == 0
    monkeypatch.setitem(globals(), "RELEASE", np.zeros(200_000, np.int64))
    assert effect(bot) == effect("hider")


def test_policies_that_differ_only_in_a_parameters_type_are_not_merged():
    def whole(view, rng, power: int = 1):
        return power

    def fractional(view, rng, power: float = 1):
        return power

    assert Entrant.of(sedma.policy(whole)) != Entrant.of(sedma.policy(fractional))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("2 ** -cards.count(view.hand) > 0", "was stopped"),
        ("3 ** view.hand % 7", "was stopped"),
        ("isinstance(view.seat, int) and numpy.int8(100) + numpy.int8(view.players * 25) > 0", "moves differently"),
    ],
)
def test_a_difference_from_plain_python_stops_the_study_at_its_line(cli, policy_file, condition, expected):
    statement = f"return sedma.greedy(view, rng) if {condition} else cards.highest(view.legal)"
    policy_file(f"import numpy\n@sedma.policy\ndef bot(view, rng):\n    {statement}")
    code, out, err = cli("compare sedma bots.py greedy --players 2 --games 200 --jobs 1 --out run")
    assert code == 1
    assert out == ""
    assert f"the policy bots.py:bot {expected}" in err
    assert f"line 7\n    {statement}" in err
    assert not Path("run").exists()


def test_a_number_that_overflows_only_in_a_rare_position_stops_the_study_too():
    @sedma.policy
    def rare(view, rng):
        if view.stock_size == 0 and view.hand == sedma.SEVENS:
            return cards.nth(view.legal, view.hand**5 % 3)
        return sedma.greedy(view, rng)

    with pytest.raises(simcards.PolicyError, match=r"was stopped in deal \d+.*\n.*\n.*view.hand\*\*5"):
        simcards.simulate("sedma", rare, players=4, games="1M", jobs=1)


@sedma.policy
def wrapper(view, rng, point: int = 0):
    return sedma.greedy(view, rng) if view.stock_size >= point else cards.lowest(view.legal)


def test_a_pass_is_remembered_for_its_table_and_values(monkeypatch):
    trials, remote, salt = [], agreement.Remote, uuid.uuid4()
    monkeypatch.setattr(agreement, "Remote", lambda *given: trials.append(1) or remote(*given))
    monkeypatch.setattr(agreement, "digest", lambda *parts: digest(salt, *parts))  # forgets earlier passes
    for policy, players, tried in ((wrapper, 4, 1), (wrapper, 4, 1), (wrapper, 3, 2), (wrapper.using(point=4), 4, 3)):
        assert simcards.simulate("sedma", policy, players=players, games=2, jobs=1).warnings == []
        assert len(trials) == tried


def test_built_in_policies_stay_compiled_while_the_plain_form_is_asked():
    view, called = simcards.Table("sedma").view(), []
    ask_plainly(wrapper, view, 1, LineTracer())  # which may compile
    sys.setprofile(lambda frame, event, argument: called.append(frame.f_code))
    move = ask_plainly(wrapper, view, 1, LineTracer())
    sys.setprofile(None)
    assert move == sedma.greedy(view, simcards.Rng(1))
    assert wrapper.function.__code__ in called
    assert sedma.greedy.function.__code__ not in called


def test_a_leak_is_a_warning_and_lists_are_none():
    def one_by_one(moves):
        for move in moves:  # noqa: UP028
            yield move

    @sedma.policy
    def leaky(view, rng):
        best = 0
        for move in one_by_one(sedma.legal_moves(view)):
            best = max(best, move)
        return best

    @sedma.policy
    def tidy(view, rng):
        return max(sedma.legal_moves(sedma.imagine(view, rng).copy().view()))

    [warning] = simcards.simulate("sedma", [leaky, tidy], games=10, jobs=1).warnings
    assert "leaky leaks memory" in warning


STUCK = """
    @sedma.policy
    def bot(view, rng):
        while view.stock_size == 0 and view.hand & sedma.SEVENS == sedma.SEVENS:
            pass
        return sedma.greedy(view, rng)
"""
CRASHING = """
    def descend(depth): return 0 if depth == 0 else descend(depth + 1) + 0 * descend(depth + 2)
    @sedma.policy
    def bot(view, rng):
        return sedma.greedy(view, rng) + descend(view.stock_size == 0 and view.hand & sedma.SEVENS == sedma.SEVENS)
"""


@pytest.mark.parametrize(
    ("source", "action"), [(STUCK, "made no move for 1 s"), (CRASHING, "crashed (SIG")], ids=["stuck", "crashing"]
)
def test_a_policy_that_never_answers_is_named_and_can_be_replayed(cli, policy_file, source, action):
    policy_file(source)
    code, out, err = cli("simulate sedma greedy bots.py --games 1M --jobs 2 --move-timeout 1 --quiet")
    assert code == 1
    assert out == ""
    assert f"the policy bots.py:bot {action}" in err
    assert ", seat 1" in err
    assert "hand=[7C 7D 7H 7S]" in err
    again = cli(err.partition("To see it again: simcards")[2] + " --move-timeout 1 --quiet")
    assert again.code == 1
    assert again.err.splitlines()[1:] == err.splitlines()[1:]


def test_a_slow_move_gets_a_notice_and_a_timeout_loses_no_games(cli, policy_file, monkeypatch):
    policy_file("""
        import ctypes
        sleep = ctypes.CDLL(None).sleep
        sleep.argtypes, sleep.restype = [ctypes.c_uint], ctypes.c_uint
        @sedma.policy
        def bot(view, rng):
            if view.stock_size == 0 and view.hand & sedma.SEVENS == sedma.SEVENS:
                sleep(3)
            return sedma.greedy(view, rng)
    """)
    monkeypatch.setattr("simcards.players.pool.NOTICE_SECONDS", 0.3)
    monkeypatch.setattr("simcards.players.remote.NOTICE_SECONDS", 0.3)
    monkeypatch.setattr("simcards.run.scheduler.CHECKPOINT_SECONDS", 0)
    code, _, err = cli("simulate sedma greedy bots.py --games 1M --move-timeout 1 --jobs 1 --out run")
    assert code == 1
    assert "The policy bots.py:bot has made no move for 0.3 s in deal " in err
    assert Path("run/tallies.npz").exists()
    assert "holds a different run" in cli("simulate sedma greedy --games 10 --no-plots --out run").err


def test_where_no_hint_fits_numba_speaks_at_the_right_line(cli, policy_file):
    policy_file("""
        def broken(hand):
            hand += 0
            class Inner: pass
            return hand
        @sedma.policy
        def bot(view, rng):
            return broken(view.hand)
    """)
    err = cli("check sedma bots.py").err
    assert "line 6\n    class Inner" in err
    assert "numba says: Use of unsupported opcode (LOAD_BUILD_CLASS)" in err


def test_switching_the_compiler_off_is_named(process):
    code, _, err = process("simulate maija greedy --games 10", NUMBA_DISABLE_JIT="1")
    assert code == 2
    assert err == "error: NUMBA_DISABLE_JIT is set, and simcards plays its games compiled. Unset it.\n"


def test_policies_results_tables_and_errors_can_be_pickled():
    @maija.policy
    def mine(view, rng, point: int = 52):
        return maija.greedy(view, rng, point) if cards.count(view.hand) else -1

    for policy in (maija.hider, mine.using(point=0)):
        twin = pickle.loads(pickle.dumps(policy))
        assert str(twin) == str(policy)
        assert Entrant.of(twin) == Entrant.of(policy)
        assert effect(twin) == effect("hider")
    result, table = simcards.simulate("maija", "greedy", games=10), simcards.Table("maija")
    table.play(table.ask("greedy"))
    assert pickle.loads(pickle.dumps(table)).ask("greedy") == table.ask("greedy")
    assert str(pickle.loads(pickle.dumps(simcards.Interrupted(result))).result) == str(result)
    with pytest.raises(simcards.PolicyError) as caught:
        simcards.replay("sedma", sedma.policy(lambda view, rng: 0))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_users_module_with_a_standard_name_is_known_by_its_content(monkeypatch):
    fingerprints = set()
    for share in (0, 100):
        monkeypatch.setitem(sys.modules, "trace", trace := ModuleType("trace"))
        trace.__file__ = str(Path("trace.py").absolute())
        exec(f"import numba\n@numba.njit\ndef share(): return {share}", vars(trace))
        fingerprints.add(Entrant.of(sedma.policy(lambda view, rng: trace.share())).fingerprint)
    assert len(fingerprints) == 2


def test_a_slow_policy_is_still_compared_late_in_a_deal_or_is_said_not_to_be():
    @sedma.policy
    def heavy(view, rng, rounds: int = 200_000):
        total = 0
        for step in range(rounds):
            total += step
        is_low = view.stock_size > 16 or np.int8(100) + np.int8(view.players * 25) > 0
        return cards.lowest(view.legal) if is_low and total else cards.highest(view.legal)

    with pytest.raises(simcards.PolicyError, match="moves differently"):
        simcards.simulate("sedma", heavy, players=2, games=2, jobs=1)
    [warning] = simcards.simulate("sedma", heavy.using(rounds=3_000_000), games=2, jobs=1).warnings
    assert "could not be compared" in warning


def test_njit_helpers_and_numpy_integers_are_no_cause_for_a_warning():
    @numba.njit
    def pick(among, rng, spare=0):
        return cards.nth(among, rng.below(np.int64(cards.count(among) + spare)))

    assert (
        simcards.simulate("sedma", sedma.policy(lambda view, rng: pick(view.legal, rng)), games=2, jobs=1).warnings
        == []
    )


def test_a_table_compiles_what_cannot_be_captured_once():
    lowest = numba.vectorize(["int64(int64)"])(lambda among: among & -among)
    policy, table = sedma.policy(lambda view, rng: lowest(view.legal)), simcards.Table("sedma")
    table.ask(policy)
    with numba.core.event.install_recorder("numba:compile") as compiled:
        assert table.ask(policy) == cards.lowest(table.view().legal)
    assert not compiled.buffer


def test_a_view_can_be_built_without_its_newer_fields():
    @sedma.policy
    def rebuilding(view, rng):
        return sedma.greedy(sedma.View(*view[:17]), rng)

    assert simcards.compare("sedma", rebuilding, "greedy", games=200, jobs=1).tables["effects"].never_differed.all()
