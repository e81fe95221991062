import gc
import json
import os
import signal
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from simcards.cli import run

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones would spin on the other tests' core
gc.set_threshold(100_000, 20, 20)  # or numba spends much of its time collecting
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

HEADER = "from typing import Annotated\nimport simcards\nfrom simcards import cards, maija, sedma\n"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _timing_briefly(monkeypatch):
    """No test judges the speed that `check` measures."""
    monkeypatch.setattr("simcards.commands.check._TIMING_SECONDS", 0.001)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. Its words are split at spaces, and any further arguments are left whole."""

    def call(words, *more):
        capsys.readouterr()
        return Outcome(run([*words.split(), *map(str, more)]), *capsys.readouterr())

    return call


@pytest.fixture
def process():
    """Runs a command in a process of its own, with any further environment variables."""

    def call(words, **environment):
        command = [sys.executable, "-m", "simcards", *words.split()]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=200)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return call


@pytest.fixture
def policy_file():
    """Writes a policy file with the usual imports, so that the body starts on line 4."""

    def write(body, name="bots.py"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(HEADER + textwrap.dedent(body).lstrip("\n"), encoding="utf-8")
        return name

    return write


@pytest.fixture
def new_workers(monkeypatch):
    """Keeps the worker processes that other tests have left, and their machine code, away from this test."""
    monkeypatch.setattr("simcards.players.pool._spares", spares := defaultdict(list))
    yield
    for worker in spares[os.getpid()]:
        worker.end()


@pytest.fixture(autouse=True, scope="session")
def _heeding_signals():
    """Tests in the background, or under nohup, would pass their deafness on to the commands that they start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
