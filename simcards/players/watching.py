"""Watching policies from another thread or process, so that one that is stuck or crashes can be named.

A thread inside compiled code can't be stopped, so a stuck one spins on until the process ends.
"""

import contextlib
import ctypes
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from concurrent.futures import Future, wait
from typing import TypeVar

from simcards.compiling.crashes import Note, catching_crashes
from simcards.players.entrant import Entrant
from simcards.players.fouls import Foul, Status, Turn, too_slow
from simcards.text import listed, notices, printable

NOTICE_SECONDS = 10
LOOK_SECONDS = 0.1
RECURSION = "The usual cause is a recursion without end."
_PROGRAMS_GRACE = 3  # seconds, in which a program's own connection tells more of what went wrong
_DEBUGGERS = ("bdb", "pdb", "pudb")

Value = TypeVar("Value")

_noticed: dict[str, float] = {}  # when each policy was last named, since every thread may be stuck in it
_excuses: MutableSequence[int] = [0]


class _Abandoned(BaseException):
    """Ends the Python of a policy that nobody waits for any more."""


@contextlib.contextmanager
def excused() -> Iterator[None]:
    """For what simcards itself does in the middle of a move, such as compiling."""
    _excuses[0] += 1
    try:
        yield
    finally:
        _excuses[0] -= 1


def count_excuses_in(shared: MutableSequence[int]) -> None:
    """For a process that another one watches."""
    global _excuses
    _excuses = shared


class Vigil:
    """Times the move at hand. `progress` gives something else after each move."""

    def __init__(
        self, progress: Callable[[], object], turn: Callable[[], Turn], is_excused: Callable[[], bool]
    ) -> None:
        self._progress, self._turn, self._is_excused = progress, turn, is_excused
        self._last: object = None
        self._still, self._looked = 0.0, time.monotonic()

    def look(self) -> None:
        """Raises Halted once the move has taken too long."""
        now = time.monotonic()
        waited, self._looked = min(now - self._looked, 1), now  # a long gap means that this process was asleep
        if (progress := self._progress()) != self._last or self._is_excused():
            self._last, self._still = progress, 0.0
            return
        self._still += waited
        stuck = self._turn()
        label, limit = stuck.entrant.label, stuck.entrant.venue.move_timeout
        if self._still >= limit + (_PROGRAMS_GRACE if stuck.entrant.is_program else 0):
            raise stuck.error(too_slow(limit))
        is_due = self._still - waited < NOTICE_SECONDS <= self._still
        if is_due and now - _noticed.get(label, -math.inf) > NOTICE_SECONDS:
            _noticed[label] = now
            notices.warning("The policy %s has made no move for %s s in %s.", label, NOTICE_SECONDS, stuck.place)


def watch(
    task: Callable[[], Value], progress: Callable[[], object], turn: Callable[[], Turn], entrants: Iterable[Entrant]
) -> Value:
    """Runs a task in which these entrants play, in a thread of its own."""
    suspects = [each.label for each in entrants if not each.is_built_in] or ["one of simcards"]
    note = Note.saying(printable(f"error: the policy {listed(suspects, 'or')} crashed the process.\n"))
    future: Future[Value] = Future()

    def run() -> None:
        try:
            with catching_crashes(note):
                future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    vigil = Vigil(progress, turn, lambda: _excuses[0] > 0 or _is_being_debugged(thread))
    try:
        while not wait([future], LOOK_SECONDS).done:
            if signal := note.crash():
                raise turn().error(_crashed(signal))
            vigil.look()
    except BaseException:
        if not future.done() and not turn().entrant.policy.compiled:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned))
        raise
    error = future.exception()
    if isinstance(error, OSError) and str(error).startswith("exception: "):  # how ctypes reports a crash on Windows
        raise turn().error(_crashed(str(error).removeprefix("exception: ")))
    if isinstance(error, SystemError):
        detail = f"It calls back into Python, as `objmode` does, and that raised {error.__cause__!r}."
        raise turn().error(Foul(Status.CRASHED, "failed", detail, halts=True))
    return future.result()


def _crashed(cause: str) -> Foul:
    return Foul(Status.CRASHED, f"crashed ({cause})", RECURSION, halts=True)


def _is_being_debugged(thread: threading.Thread) -> bool:
    """Whether it waits at a debugger's prompt, or an editor's debugger is attached."""
    frame = sys._current_frames().get(thread.ident or 0)
    modules = [each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame)] if frame else []
    return "pydevd" in sys.modules or any(module in _DEBUGGERS for module in modules)
