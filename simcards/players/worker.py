"""The inside of a worker process, which calls the functions that it is sent, one at a time.

Users' code runs only in such processes. They play in memory that they share with the run, which therefore knows whose
move it was when one hangs or crashes.
"""

import atexit
import contextlib
import gc
import importlib
import io
import logging
import math
import mmap
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from simcards import jit
from simcards.core import kernel, turns
from simcards.errors import SimcardsError
from simcards.games import all_games, description_of
from simcards.jit.origins import PackagesHere
from simcards.jit.snapshot import take_snapshot
from simcards.players.failures import MoveFailure, Status
from simcards.players.processes import ONE_THREAD
from simcards.players.tracebacks import users_traceback
from simcards.text import notices

Memory = NDArray[np.int64]

ROW_WORDS = 1024
EXCUSES, HEARTBEAT = range(2)  # in the first row of the shared memory; in each of the others, one thread plays
_DEBUGGERS = ("bdb", "pdb")

_shared: Memory | None = None
_channel: "_Channel"
_move_timeout = math.inf
_has_run_users_python = False
_usual_breakpointhook = sys.breakpointhook


class Notice(NamedTuple):
    """A message for the run to log."""

    level: int
    text: str


class Prompt:
    """A debugger's request for a line of the run's input."""


class Reply(NamedTuple):
    """What a task returned, or the error that it raised."""

    value: Any
    is_error: bool


class Surroundings(NamedTuple):
    """What a policy would find in the caller's own process."""

    folder: Path
    environment: dict[str, str]
    path: list[str]
    arguments: list[str]
    finds_packages_here: bool
    may_debug: bool
    move_timeout: float

    @classmethod
    def here(cls, may_debug: bool, move_timeout: float) -> "Surroundings":
        finds_packages = any(isinstance(finder, PackagesHere) for finder in sys.meta_path)
        path = list(map(str, sys.path))
        return cls(Path.cwd(), dict(os.environ), path, sys.argv, finds_packages, may_debug, move_timeout)


def serve(memory: mmap.mmap) -> NoReturn:
    """Answers the run's requests until it has no more."""
    global _shared, _channel
    try:
        _shared, _channel = rows_of(memory), _Channel()
        notices.addHandler(_channel)
        notices.setLevel(logging.INFO)
        notices.propagate = False
        np.random.seed()  # or all forks would have the same luck
        with contextlib.suppress(OSError):  # on Linux, a policy that uses up the memory takes only this process down
            Path("/proc/self/oom_score_adj").write_text("1000")
        while True:
            _channel.send(_answer(_channel.receive()))
    except (EOFError, OSError):
        _save_users_files()
    finally:
        os._exit(0)  # without waiting for any threads that a policy has started


def join_run(surroundings: Surroundings) -> int:
    """Takes on the surroundings of the run that it is to serve, and returns its process id."""
    global _move_timeout
    _move_timeout = surroundings.move_timeout
    os.chdir(surroundings.folder)
    os.environ.clear()
    os.environ.update(ONE_THREAD | surroundings.environment)
    sys.path[:], sys.argv = surroundings.path, surroundings.arguments
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, PackagesHere)]
    if surroundings.finds_packages_here:
        sys.meta_path.append(PackagesHere())
    sys.path_importer_cache.clear()  # which remembers what each folder held
    sys.stdin = _DebuggerInput() if surroundings.may_debug else sys.__stdin__
    allows_breakpoints = surroundings.may_debug or os.environ.get("PYTHONBREAKPOINT") == "0"
    sys.breakpointhook = _usual_breakpointhook if allows_breakpoints else _refuse_to_debug
    _warm_up()
    return os.getpid()


def leave_run() -> bool:
    """Returns whether this process is as good as new, and so may serve another run."""
    if _has_run_users_python:
        return False
    os.chdir(os.sep)  # Windows can't delete a folder that a process is in
    return True


def warm_up_for_any_game() -> None:
    """Does once, in the fork server, what each worker would otherwise do before its first game."""
    _warm_up()
    for game in all_games():
        description_of(game)
        # A snapshot's slow part is reading bytecode, and what is read is remembered.
        for function in (kernel.play_chunk, turns.play_turns):
            turns.specialised(function, game)
        take_snapshot(game.built_in("greedy").function)


def _warm_up() -> None:
    """Does the slow imports, before any time limit runs."""
    jit.warm_up()
    for module in ("players.loading", "run.runner", "table.agreement"):  # where the tasks come from
        importlib.import_module(f"simcards.{module}")


def rows_of(memory: mmap.mmap) -> Memory:
    """Returns the shared memory as rows of words."""
    return np.frombuffer(memory, np.int64).reshape(-1, ROW_WORDS)


def game_words(is_watched: bool, thread: int = 0) -> Memory:
    """Returns memory for a thread to play in. The run can read that of a worker in which users' code plays."""
    return _shared[1 + thread] if is_watched and _shared is not None else np.zeros(ROW_WORDS, np.int64)


def move_timeout() -> float:
    """Returns the seconds that the run allows for a move."""
    return _move_timeout


def show_progress() -> None:
    """Starts the time limit afresh, for work that doesn't show in the shared memory."""
    if _shared is not None:
        _shared[0, HEARTBEAT] += 1


@contextlib.contextmanager
def excused() -> Iterator[None]:
    """Stops the clock for what simcards itself does in the middle of a move, such as compiling."""
    counters = np.zeros(ROW_WORDS, np.int64) if _shared is None else _shared[0]
    counters[EXCUSES] += 1
    try:
        yield
    finally:
        counters[EXCUSES] -= 1


def note_users_python() -> None:
    """Marks this process as one that a user's Python or program may have changed, so that no later run gets it."""
    global _has_run_users_python
    _has_run_users_python = True


class _Channel(logging.Handler):
    """The two pipes to the run. It takes them from the standard streams, so a policy's output goes to stderr."""

    def __init__(self) -> None:
        super().__init__()
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", line_buffering=True)

    def receive(self) -> Any:
        return pickle.load(self._requests)

    def send(self, message: Notice | Prompt | Reply) -> None:
        with self._sending:
            self._replies.write(pickle.dumps(message))
            self._replies.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self.send(Notice(record.levelno, record.getMessage()))


class _DebuggerInput(io.TextIOBase):
    """Standard input, which only a debugger can read. A policy finds it empty."""

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        if not any(frame.f_globals.get("__name__") in _DEBUGGERS for frame, _ in traceback.walk_stack(None)):
            return ""
        _channel.send(Prompt())
        return str(_channel.receive())


def _answer(request: bytes) -> Reply:
    try:
        task: Callable[[], object] = pickle.loads(request)
        return Reply(task(), is_error=False)
    except (SimcardsError, MoveFailure) as error:
        return Reply(error, is_error=True)
    except BaseException as error:
        return Reply(MoveFailure(Status.CRASHED, "failed", users_traceback(error)), is_error=True)


def _refuse_to_debug(*arguments: object, **options: object) -> None:
    raise RuntimeError("several workers can't share a debugger's prompt. To debug, use --jobs 1, or replay.")


def _save_users_files() -> None:
    """Does the part of Python's own exit that a policy's log file depends on."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                each.flush()
