"""Copies of simcards that run in processes of their own, so that two commits can be timed side by side."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from llvmlite import binding

ROOT = Path(__file__).resolve().parents[1]

_SERVER = """
import json, random, sys, time, simcards

def cpu_seconds(name, arguments, options):
    started = time.process_time()
    getattr(simcards, name)(*arguments, jobs=1, **options)
    return time.process_time() - started

def moves_a_second(game, choice):
    choose = eval(f"lambda table, face: {choice}")
    started, moves = time.process_time(), 0
    while time.process_time() - started < 1:
        table = simcards.Table(game, deal=moves)
        while not table.over:
            table.play(choose(table, getattr(simcards, game)))
            moves += 1
    return moves / (time.process_time() - started)

for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(globals()[name](*arguments), flush=True)
"""
# A child's peak memory counts from its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def has_wide_vectors() -> bool:
    """Returns whether this processor has AVX-512."""
    return bool(binding.get_host_cpu_features().get("avx512bw"))


def extract(commit: str, folder: Path) -> Path:
    """Writes a commit's package into a new folder, and returns that."""
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "--output", str(archive), commit, "simcards"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    return folder


class Install:
    """The package in `source`. It works in a folder of its own, where nothing is compiled at first."""

    def __init__(self, source: Path, folder: Path, only_avx2: bool = False) -> None:
        folder.mkdir()
        subprocess.run([sys.executable, "-m", "compileall", "-q", str(source / "simcards")], check=True)
        self.folder = folder
        self._server: subprocess.Popen[str] | None = None
        self._environment = {**os.environ, "PYTHONPATH": str(source), "NUMBA_CACHE_DIR": str(folder / "cache")}
        if only_avx2:
            features = binding.get_host_cpu_features().flatten()
            self._environment["NUMBA_CPU_FEATURES"] = features.replace("+avx512", "-avx512")

    def cpu_seconds(self, name: str, *arguments: Any, **options: Any) -> float:
        """Returns the CPU time of a call of one of simcards' functions."""
        return self._ask("cpu_seconds", name, arguments, options)

    def moves_a_second(self, game: str, choice: str) -> float:
        """Returns how fast a `Table` steps, when an expression in `table` and the game's `face` chooses each move."""
        return self._ask("moves_a_second", game, choice)

    def _ask(self, *request: Any) -> float:
        """Has a measurement made by a process that stays for the next, so that it loads compiled code only once."""
        self._server = self._server or subprocess.Popen(
            [sys.executable, "-c", _SERVER],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._server.stdin
        assert self._server.stdout
        print(json.dumps(request), file=self._server.stdin, flush=True)
        return float(self._server.stdout.readline())

    def run(self, command: str) -> tuple[float, float]:
        """Returns the seconds and the peak megabytes of a command, which finds no saved run."""
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        arguments = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "simcards", *command.split()]
        seconds, peak = map(float, subprocess.check_output(arguments, cwd=self.folder, env=self._environment).split())
        return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)
