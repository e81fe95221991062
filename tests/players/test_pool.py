"""A worker serves the next run too, unless a user's Python has run in it."""

import os
import sys
from pathlib import Path

import psutil
import pytest

import simcards
from simcards import cards, sedma
from simcards.games import find_game
from simcards.players.loading import read_entrant
from simcards.players.pool import Pool
from simcards.players.remote import prepare
from simcards.players.worker import move_timeout

pytestmark = pytest.mark.usefixtures("new_workers")

SEDMA = find_game("sedma")


@sedma.policy
def lowest(view, rng):
    return cards.lowest(view.legal)


def worker_of_a_run(policy=lowest):
    """Returns the process id of the worker that gets the policy ready."""
    with Pool() as pool:
        entrant = read_entrant(SEDMA, policy, pool)
        with pool.borrowed() as worker:
            prepare(pool, worker, SEDMA.setup(), entrant)
            return worker.call(os.getpid)


def test_compiled_objects_share_a_worker_from_run_to_run():
    assert worker_of_a_run() == worker_of_a_run()


def test_a_worker_that_is_used_again_has_the_new_runs_surroundings(monkeypatch):
    first = worker_of_a_run()
    Path("later").mkdir()
    monkeypatch.chdir("later")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("USERPROFILE", str(Path.cwd()))
    with Pool(move_timeout=7) as pool, pool.borrowed() as worker:
        assert worker.call(os.getpid) == first
        assert worker.call(Path.cwd) == Path.cwd()
        assert worker.call(Path.home) == Path.cwd()
        assert worker.call(move_timeout) == 7


@pytest.mark.parametrize("kind", ["file", "uncompiled", "program"])
def test_a_worker_that_has_run_a_users_code_ends_with_the_run(policy_file, kind):
    policy = {
        "file": policy_file("@sedma.policy\ndef lowest(view, rng): return cards.lowest(view.legal)"),
        "uncompiled": sedma.policy(compiled=False)(lowest.function),
        "program": f'cmd:"{sys.executable}"',
    }[kind]
    assert not psutil.pid_exists(worker_of_a_run(policy))


def test_so_does_one_that_has_imported_a_users_module_for_a_snapshot(policy_file, monkeypatch):
    policy_file("import enum\nclass Pick(enum.IntEnum): LOWEST = 1", "club_picks.py")
    monkeypatch.syspath_prepend(".")
    pick = __import__("club_picks").Pick
    worker = worker_of_a_run(sedma.policy(lambda view, rng: cards.lowest_n(view.legal, pick.LOWEST.value)))
    del sys.modules["club_picks"]
    assert not psutil.pid_exists(worker)


def test_a_spare_worker_that_has_died_is_replaced():
    spare = psutil.Process(worker_of_a_run())
    spare.kill()
    assert simcards.simulate("sedma", lowest, games=2, jobs=1).games == 2
