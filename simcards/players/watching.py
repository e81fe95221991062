"""Letting policies play in a thread of their own, so that one that is stuck or crashes can be named.

A thread inside compiled code can't be stopped, so a stuck one spins on until the process ends.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import NamedTuple, TypeVar

from simcards.compiling.crashes import Note, catching_crashes
from simcards.core.game import BaseView
from simcards.errors import PolicyError
from simcards.players.entrant import Entrant
from simcards.text import listed, notices, printable

NOTICE_SECONDS = 10
_LOOK_SECONDS = 0.1

Value = TypeVar("Value")

_noticed: dict[str, float] = {}  # when each policy was last named, since every thread may be stuck in it


class Turn(NamedTuple):
    """Whose move it is."""

    entrant: Entrant
    place: str
    view: BaseView


class Halted(PolicyError):
    """A policy was stuck, or crashed."""


def watch(
    task: Callable[[], Value], progress: Callable[[], object], turn: Callable[[], Turn], entrants: Iterable[Entrant]
) -> Value:
    """Runs a task in which these entrants play. `progress` gives something else after each move."""
    suspects = [each.label for each in entrants if not each.is_built_in] or ["one of simcards"]
    note = Note.saying(printable(f"error: the policy {listed(suspects, 'or')} crashed the process.\n"))
    future: Future[Value] = Future()

    def run() -> None:
        try:
            with catching_crashes(note):
                future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    last, still, looked = None, 0.0, time.monotonic()
    while not wait([future], _LOOK_SECONDS).done:
        if signal := note.crash():
            raise _crashed(turn(), signal)
        # A long gap means that the whole process was asleep.
        waited, looked = min(time.monotonic() - looked, 1), time.monotonic()
        if (now := progress()) != last:
            last, still = now, 0.0
            continue
        still, stuck = still + waited, turn()
        if still >= stuck.entrant.move_timeout:
            limit = f"{stuck.entrant.move_timeout:g} s"
            raise _halted(stuck, f"made no move for {limit}", "If it is only slow, raise --move-timeout.")
        if (
            still - waited < NOTICE_SECONDS <= still
            and looked - _noticed.get(stuck.entrant.label, -math.inf) > NOTICE_SECONDS
        ):
            _noticed[stuck.entrant.label] = looked
            notices.warning(
                "The policy %s has made no move for %s s in %s.", stuck.entrant.label, NOTICE_SECONDS, stuck.place
            )
    error = future.exception()
    if isinstance(error, OSError) and str(error).startswith("exception: "):  # how ctypes reports a crash on Windows
        raise _crashed(turn(), str(error).removeprefix("exception: "))
    if isinstance(error, SystemError):
        raise _halted(
            turn(), "failed", f"It calls back into Python, as `objmode` does, and that raised {error.__cause__!r}."
        )
    return future.result()


def _crashed(turn: Turn, cause: str) -> Halted:
    return _halted(turn, f"crashed ({cause})", "The usual cause is a recursion without end.")


def _halted(turn: Turn, deed: str, advice: str) -> Halted:
    return Halted(f"the policy {turn.entrant.label} {deed} in {turn.place}.\n{advice}\nIts view: {turn.view}")
