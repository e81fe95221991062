"""Cached code is checked before it runs, and the cache stays small."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core import event

import simcards
from simcards import cards
from simcards.jit import cache, compiler, linking
from simcards.jit.snapshot import as_users_call_it, take_snapshot
from simcards.jit.structs import Struct


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    monkeypatch.setattr(compiler, "_entries", {})


def files():
    return sorted(Path("cache").rglob("*.nbc"))


def double(number):
    return 2 * number


@pytest.mark.parametrize("place", [0, 0.3, 0.6, 0.999])
def test_a_flipped_bit_means_compiling_again(place, caplog):
    def compiles():
        caplog.clear()
        compiler._entries.clear()
        assert compiler.compile_entry(take_snapshot(double), (int,), "a test")(21) == 42
        return "Compiling" in caplog.text

    caplog.set_level("INFO", "simcards")
    assert compiles()
    assert not compiles()
    [file] = files()
    content = bytearray(file.read_bytes())
    content[int(place * len(content))] ^= 1
    file.write_bytes(content)
    assert compiles()
    assert not compiles()


def test_a_file_under_another_name_is_not_used():
    cache.store("one", b"code")
    files()[0].rename(files()[0].with_stem("other"))
    assert cache.load("one") is None
    assert cache.load("other") is None


def test_the_key_has_the_processor_and_numbas_version(monkeypatch):
    digests = {compiler.toolchain_digest.__wrapped__()}
    monkeypatch.setattr("numba.__version__", "0.1")
    digests.add(compiler.toolchain_digest.__wrapped__())
    monkeypatch.setattr(type(compiler.cpu_target.target_context.codegen()), "magic_tuple", lambda _: "other")
    assert len(digests | {compiler.toolchain_digest.__wrapped__()}) == 3


@pytest.mark.parametrize("limit", [{"MAX_FILES": 3}, {"MAX_BYTES": 400}])
def test_the_files_that_were_used_longest_ago_are_pruned(monkeypatch, limit):
    monkeypatch.setattr(cache, *limit.popitem())
    for age, name in enumerate("abc"):
        cache.store(name, bytes(100))
        os.utime(files()[-1], (age, age))
    cache.load("a")
    cache.store("d", bytes(100))
    cache.prune()
    assert [file.stem for file in files()] == ["a", "c", "d"]


def test_a_cache_that_cannot_be_written_stops_nothing():
    Path("cache").write_text("a file")
    assert compiler.compile_entry(take_snapshot(double), (int,), "a test")(4) == 8


class Before(Struct):
    number: int


class Renamed(Struct):
    number: int


def test_code_is_not_reused_for_a_struct_of_another_name():
    """Stored code names its types, and could not be opened once one of them was gone."""
    for kind in (Before, Renamed):
        compiler.compile_entry(take_snapshot(lambda struct: struct.number), (kind,), "a test")
    assert len(files()) == 2


def uses_a_helper(hand):
    return cards.repeated(hand)


def uses_it_too(hand):
    return cards.repeated(hand) + 1


def test_our_helpers_are_not_compiled_again_for_another_caller(monkeypatch):
    def translated(function):
        monkeypatch.setattr(compiler, "_helpers", {})
        monkeypatch.setattr(linking, "_helpers", {})
        with event.install_recorder("numba:compile") as recorded:
            entry = compiler.compile_entry(take_snapshot(function), (int,), "a test")
        return entry(0b1_0011), {each.data["dispatcher"].py_func.__name__ for _, each in recorded.buffer}

    assert translated(uses_a_helper) == (0b11, {"repeated"})
    assert translated(uses_it_too) == (0b100, set())


CALLING_APART = """
import logging
import numpy as np
from simcards import jit
from simcards.ai.gradients import OUTPUT_BIAS, output
from simcards.jit import linking
from simcards.jit.snapshot import take_snapshot
from simcards.jit.vectors import floats_at, zeros

logging.basicConfig(level="INFO")
weights = np.zeros(2 * OUTPUT_BIAS, np.float32)
weights[OUTPUT_BIAS] = 7
for caller in (
    lambda at: int(output(floats_at(at), zeros(floats_at(at)))),
    lambda at: -int(output(floats_at(at), zeros(floats_at(at)))),
):
    print(jit.compile_entry(take_snapshot(caller), (int,), "a test")(weights.ctypes.data))
print(len(linking._running))
"""


def test_callers_share_a_helper_that_is_compiled_apart_and_outlive_its_file():
    def compiles():
        done = subprocess.run([sys.executable, "-c", CALLING_APART], capture_output=True, text=True)
        assert done.stdout.split() == ["7", "-7", "1"], done.stderr
        return done.stderr.count("Compiling")

    assert compiles() == 2
    assert compiles() == 0
    [helper] = Path("cache").rglob(f"{linking.PREFIX}*")
    helper.unlink()
    assert compiles() == 1


@pytest.mark.parametrize("face", [simcards.maija, simcards.sedma])
def test_users_share_one_compiled_master_whether_they_call_it_from_compiled_code_or_from_python(face):
    def shared_by(snapshot):
        return {each.fingerprint for each in snapshot.reachable() if each.options == {"forceinline": False}}

    master = face.master
    shared = shared_by(take_snapshot(lambda view, rng: master(view, rng)))
    assert len(shared) == 1
    assert shared == shared_by(as_users_call_it(master.function))
    assert not shared_by(take_snapshot(master.function))


SOLVING = """
import sys
from simcards import Table, jit
from simcards.ai.endgame import make_solver
from simcards.games import find_game, lookahead_of
from simcards.jit.snapshot import take_snapshot
from simcards.run.playouts import solve

game = find_game("sedma")
_, move_reaching = make_solver(game.engine, lookahead_of(game))
if sys.argv[1:]:
    jit.compile_entry(take_snapshot(lambda state: move_reaching(state, state.drawn)), (game.state_class,), "")
for deal in range(10):
    table = Table("sedma", 2, deal=deal)
    while table.view().stock_size and not table.over:
        table.play(table.ask("greedy"))
    print(solve(game, table.view(), sorted(table.legal_moves())))
"""


def test_a_stored_entry_never_runs_another_entrys_copy_of_a_recursive_helper():
    alone, after_another = (subprocess.check_output([sys.executable, "-c", SOLVING, *more]) for more in ([], ["x"]))
    assert alone == after_another
    assert b"1.0" in alone
    assert b"0.0" in alone
