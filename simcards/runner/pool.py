"""Worker processes, which can be killed and can crash without taking the run along."""

import contextlib
import importlib
import io
import mmap
import os
import pickle
import queue
import sys
import tempfile
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from simcards.compiling.origins import PackagesHere
from simcards.errors import RunError
from simcards.players.children import Child
from simcards.players.venue import Venue
from simcards.players.watching import LOOK_SECONDS
from simcards.runner.parcels import pack, unpack
from simcards.runner.plan import Plan
from simcards.runner.worker import SHARED_WORDS, Briefing, Notice, Reply
from simcards.text import notices

Value = TypeVar("Value")

# Unlike multiprocessing, this doesn't run the caller's script again.
_START = "import sys; sys.path[:] = sys.argv[1:]; from simcards.runner.worker import serve; serve()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_LEAVING_SECONDS, _HURRIED_SECONDS = 3, 0.2


class Lost(Exception):
    """A worker process is gone. The message says how it went."""


class Overdue(Lost):
    """It was ended for taking too long."""


class Worker:
    def __init__(self, venue: Venue) -> None:
        handle, name = tempfile.mkstemp(prefix="simcards-")
        self._file = Path(name)
        with os.fdopen(handle, "r+b") as file:
            file.truncate(8 * SHARED_WORDS)
            self.shared = np.frombuffer(mmap.mmap(file.fileno(), 0), np.int64)
        self._child = Child([sys.executable, "-P", "-c", _START, *map(str, sys.path)], None, _ONE_THREAD | os.environ)
        self._messages: queue.SimpleQueue[Notice | Reply | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        finds_packages = any(isinstance(finder, PackagesHere) for finder in sys.meta_path)
        self._child.send(pickle.dumps(Briefing(name, venue.move_timeout, venue.on_cluster, sys.argv, finds_packages)))
        self.is_started = self.has_ended = False
        # What it has been sent already.
        self.plans: weakref.WeakKeyDictionary[Plan, int] = weakref.WeakKeyDictionary()
        self.players: set[str] = set()

    def call(
        self, venue: Venue, task: tuple[Callable[..., Value], tuple[object, ...]], look: Callable[[], None]
    ) -> Value:
        """Raises Lost, or what the task or `look` does. `look` is called now and then, and ends it by raising."""
        parcel = pack(task, with_functions=True)
        try:
            self._child.send(pickle.dumps(parcel))
            reply = self._wait(look)
        except BaseException:
            self.end(hurried=True)
            raise
        outcome: Any = unpack(reply.parcel, venue)
        if reply.is_error:
            raise outcome
        value: Value = outcome
        return value

    def end(self, hurried: bool) -> None:
        self.has_ended = True
        if hurried:
            self._child.process.terminate()
        self._child.end(_HURRIED_SECONDS if hurried else _LEAVING_SECONDS)
        with contextlib.suppress(OSError):
            self._file.unlink()

    def _wait(self, look: Callable[[], None]) -> Reply:
        while True:
            try:
                message = self._messages.get(timeout=LOOK_SECONDS)
            except queue.Empty:
                if self._child.process.poll() is None:
                    look()
                    continue
                message = None  # a process that it forked may hold the pipe open
            if message is None:
                raise Lost(self._child.end(_LEAVING_SECONDS))
            if isinstance(message, Reply):
                return message
            notices.log(message.level, "%s", message.text)

    def _listen(self) -> None:
        with io.BufferedReader(self._child.output) as replies, contextlib.suppress(Exception):  # type: ignore[type-var]
            while True:
                self._messages.put(pickle.load(replies))
        self._messages.put(None)


def deadline(seconds: float) -> Callable[[], None]:
    """A `look` that allows a task so long."""
    left, looked = seconds, time.monotonic()

    def look() -> None:
        nonlocal left, looked
        now = time.monotonic()
        left, looked = left - min(now - looked, 1), now  # a long gap means that this process was asleep
        if left < 0:
            raise Overdue(f"took over {seconds:g} s")

    return look


class Pool:
    """It has as many workers as threads ask for at once, and they take turns."""

    def __init__(self, ready: list[Worker]) -> None:
        self._idle, self._busy = deque(ready), set[Worker]()
        self._lock, self._is_closed = threading.Lock(), False

    @classmethod
    def of(cls, venue: Venue) -> "Pool":
        """Two start side by side. Taking turns, they show up a policy that plays otherwise in another process."""
        return venue.kept("pool", lambda: cls([Worker(venue) for _ in range(min(venue.jobs, 2))]))

    @contextlib.contextmanager
    def borrowed(self, venue: Venue) -> Iterator[Worker]:
        with self._lock:
            if self._is_closed:
                raise RunError("the run has ended.")
            worker = self._idle.popleft() if self._idle else Worker(venue)
            self._busy.add(worker)
        try:
            if not worker.is_started:  # so that no policy's time limit has to cover this
                try:
                    worker.is_started = worker.call(venue, (_warm_up, ()), lambda: None)
                except Lost as lost:
                    raise RunError(f"a worker process {lost} as it started.") from None
            yield worker
        finally:
            with self._lock:
                self._busy.discard(worker)
                if not worker.has_ended:
                    self._idle.append(worker)

    def cancel(self) -> None:
        """Ends the workers that are still busy after a moment."""
        time.sleep(_HURRIED_SECONDS if self._busy else 0)
        self._end(idle_too=False)

    def close(self) -> None:
        self._end(idle_too=True)

    def _end(self, idle_too: bool) -> None:
        with self._lock:
            self._is_closed = idle_too
            ending = dict.fromkeys(self._busy, True) | {each: not each.is_started for each in self._idle if idle_too}
            for worker in ending:
                worker.has_ended = True
        threads = [threading.Thread(target=worker.end, args=[hurried]) for worker, hurried in ending.items()]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _warm_up() -> bool:
    from simcards.players.compiled import caller

    importlib.import_module("simcards.runner.entering")
    return bool(caller())
