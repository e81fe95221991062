"""A real Dask scheduler with two worker processes, on loopback."""

import logging
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import simcards
from simcards import maija

COMMAND = "compare maija bots.py greedy --players 2,4 --games 3k --jobs 1 --no-plots --format json"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))  # where the tests' policy files are not
        with (
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", silence_logs=logging.CRITICAL, **quiet
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client


def test_a_policy_file_and_its_helpers_reach_the_workers(cli, client, policy_file):
    policy_file("POINT = 3", "helpers.py")
    policy_file("import helpers\n@maija.policy\ndef bot(view, rng): return maija.greedy(view, rng, helpers.POINT)")
    assert cli(f"{COMMAND} --cluster {client.scheduler.address} --out there").json == cli(COMMAND).json


def test_weights_reach_the_workers(client):
    player = str(Path(__file__).parents[1] / "samples" / "player-format-1.npz")
    seats = [player, "greedy"]
    here, there = (simcards.simulate("sedma", seats, players=2, games=500, cluster=each) for each in (None, client))
    assert str(here) == str(there)


def test_a_theory_is_measured_as_it_is_here(client):
    here, there = (
        simcards.theory("sedma", "never lead a nine", player="greedy", players=2, games=500, cluster=each)
        for each in (None, client)
    )
    assert str(here) == str(there)


def test_a_failure_on_a_worker_is_reported_as_it_is_here(client):
    @maija.policy
    def broken(view, rng):
        return maija.greedy(view, rng) if view.idle < 50 else -5

    messages = []
    for cluster in (client, None):
        with pytest.raises(simcards.PolicyError) as caught:
            simcards.simulate("maija", broken, games=5000, jobs=1, cluster=cluster)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_a_worker_with_another_version_is_refused(cli, client):
    def claim(version):
        sys.modules["simcards"].__version__ = version

    [worker, _] = client.nthreads()
    client.run(lambda: __import__("simcards").__version__)
    client.run(claim, "0.0.1", workers=[worker])
    code, _, err = cli(f"simulate maija greedy --cluster {client.scheduler.address}")
    client.run(claim, simcards.__version__)
    assert code == 2
    assert f"{worker} is refused: it has simcards version 0.0.1" in err


def test_killing_a_worker_mid_run_changes_nothing(client):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(played, planned):
        if victims and 1000 < played < planned:
            os.kill(victims.pop(), signal.SIGKILL)

    there = simcards.simulate("maija", "greedy", games="500k", cluster=client, progress=kill_one)
    assert not victims
    assert str(there) == str(simcards.simulate("maija", "greedy", games="500k"))


def test_a_local_cluster(cli):
    command = "tournament sedma random greedy --games 5k --no-plots --format json"
    assert cli(f"{command} --cluster local --jobs 1 --out there").json == cli(command).json


def test_an_unreachable_scheduler_and_a_missing_extra_get_clear_errors(cli, monkeypatch):
    monkeypatch.setattr("simcards.run.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as deaf:  # ours, and not listening
        deaf.bind(("127.0.0.1", 0))
        code, _, err = cli(f"simulate maija greedy --cluster tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert code == 2
    assert "no Dask scheduler could be reached" in err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "simcards[dask]" in cli("simulate maija greedy --cluster local").err


def test_a_script_without_a_main_guard_is_told_so_in_one_line():
    Path("script.py").write_text(
        "import simcards\nsimcards.simulate('maija', 'greedy', games=9, jobs=1, cluster='local')"
    )
    err = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=200).stderr
    assert err.count("Traceback") == 1
    assert err.splitlines()[-1].endswith('call simcards under `if __name__ == "__main__":`.')


def test_a_class_reaches_the_workers_and_a_crash_there_puts_it_out(client):
    @maija.policy(compiled=False)
    class counter:
        moves = 0

        def observe(self, seat, move):
            self.moves += 1

        def __call__(self, view, rng):
            return maija.greedy(view, rng, hide_until=self.moves % 9)

    @maija.policy(compiled=False)
    def leaver(view, rng):
        os._exit(4)

    here = simcards.tournament("maija", [counter, "greedy"], games=100, jobs=1)
    there = simcards.tournament(
        "maija", [counter, leaver, "greedy"], games=100, jobs=1, cluster=client, on_failure="disqualify"
    )
    assert here.tables["standings"].equals(there.tables["standings"])
    assert list(there.tables["disqualified"].status) == ["crashed"]
