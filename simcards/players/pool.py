"""The run's side of its worker processes, which can hang or crash without taking the run along."""

import contextlib
import math
import pickle
import queue
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar, cast

from simcards.core.inputs import DEFAULT_MOVE_TIMEOUT
from simcards.errors import RunError
from simcards.players.failures import MoveFailure, Status, too_slow
from simcards.players.processes import Echo, Process, describe_exit
from simcards.players.worker import EXCUSES, Notice, Prompt, Reply, Surroundings, rows_of
from simcards.text import notices

Value = TypeVar("Value")

NOTICE_SECONDS = 10
_LOOK_SECONDS = 0.1
_LEAVING_SECONDS = 3
_STACK_OVERFLOWS = ("SIGSEGV", "SIGBUS", "stack overflow")


class Worker:
    """One worker process, and a note of what it has been sent."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._process = Process()
        self._shared = rows_of(self._process.memory)
        self.boards = self._shared[1:]
        self._messages: queue.SimpleQueue[Notice | Prompt | Reply | None] = queue.SimpleQueue()
        self._listener, self._echo = threading.Thread(target=self._listen, daemon=True), Echo(self._process.errors)
        self._listener.start()
        self._ending, self.exit_code = threading.Lock(), cast(int | None, None)
        self.objects: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self.copies: set[tuple[str, int]] = set()  # of users' code, by fingerprint and number
        self.uses: Counter[str] = Counter()  # by fingerprint
        self.untested: dict[str, str] = {}  # the labels of the code that has played since its last test of memory
        self._is_debugged = "pydevd" in sys.modules  # an editor's debugger follows new processes
        self._send(surroundings)

    def wait_until_ready(self) -> None:
        try:
            self._process.adopt(self._reply(math.inf, lambda: None).value)
        except MoveFailure as foul:
            raise RunError(f"a worker process {foul.deed} as it started.") from None

    def call(
        self, task: Callable[[], Value], seconds: float = math.inf, on_delay: Callable[[], None] = lambda: None
    ) -> Value:
        """Runs a task there. Raises what the task does, or a MoveFailure if it crashes or stalls for so long."""
        self._send(pickle.dumps(task))
        reply = self._reply(seconds, on_delay)
        if reply.is_error:
            raise reply.value
        return cast(Value, reply.value)

    def end(self, patience: float = 0) -> int:
        """Gives it so many seconds to leave, kills all that is left, and returns its exit code."""
        with self._ending:
            if self.exit_code is None:
                if patience:
                    self._hang_up()
                    self._listener.join(patience)
                self.exit_code = self._process.kill()
                self._hang_up()
                self._echo.join(_LEAVING_SECONDS)
            return self.exit_code

    def _hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._process.requests.close()

    def _send(self, message: object) -> None:
        """A worker that is gone is found out by its not answering."""
        with contextlib.suppress(OSError, ValueError):
            pickle.dump(message, self._process.requests)
            self._process.requests.flush()

    def _reply(self, seconds: float, on_delay: Callable[[], None]) -> Reply:
        looks, seen = 0, b""  # counting looks rather than seconds leaves out any time that this process is suspended
        while True:
            try:
                message = self._messages.get(timeout=_LOOK_SECONDS)
            except queue.Empty:
                is_excused = self._shared[0, EXCUSES] or self._is_debugged
                earlier, seen = seen, self._shared.tobytes()
                looks = 0 if is_excused or seen != earlier else looks + 1
                if looks * _LOOK_SECONDS >= seconds:
                    self.end()
                    raise too_slow(seconds) from None
                if looks == round(NOTICE_SECONDS / _LOOK_SECONDS):
                    on_delay()
                continue
            if isinstance(message, Reply):
                return message
            if isinstance(message, Notice):
                notices.log(message.level, "%s", message.text)
            elif isinstance(message, Prompt):
                self._is_debugged = True
                self._send(_typed_line())
            else:
                raise _crash(describe_exit(self.end(_LEAVING_SECONDS)))

    def _listen(self) -> None:
        with self._process.replies, contextlib.suppress(Exception):  # a worker can be killed in mid-message
            while True:
                self._messages.put(pickle.load(self._process.replies))
        self._messages.put(None)


def _typed_line() -> str:
    try:
        return f"{input()}\n"
    except EOFError:
        return ""


def _crash(deed: str) -> MoveFailure:
    if any(name in deed for name in _STACK_OVERFLOWS):
        return MoveFailure(Status.CRASHED, deed, "The usual cause is a recursion without end.")
    return MoveFailure(Status.CRASHED, deed, "That ended its worker process.")


class Pool:
    """The workers of one call of simcards. It starts as many as are asked for at once, and none unless one is."""

    def __init__(
        self, move_timeout: float = DEFAULT_MOVE_TIMEOUT, may_debug: bool = True, feeds_cluster: bool = False
    ) -> None:
        self.move_timeout, self.may_debug, self.feeds_cluster = move_timeout, may_debug, feeds_cluster
        self.sources: dict[str, Any] = {}  # by fingerprint, what a worker needs to get each policy
        self.lucky: set[str] = set()  # the labels of the entrants that have shown luck of their own
        self.idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._close = weakref.finalize(self, _end_all, self.idle, self._busy)  # nobody closes a Table's pool

    @contextlib.contextmanager
    def borrowed(self, worker: Worker | None = None) -> Iterator[Worker]:
        """Lends a worker, by default the last one used. Any error ends it, with whatever a policy has left running."""
        with self._lock:
            if not self._close.alive:
                raise RunError("the run has ended.")
            if is_new := not self.idle:
                self.idle.append(Worker(Surroundings.here(self.may_debug, self.move_timeout)))
            self._busy.add(worker := self.idle.pop(self.idle.index(worker) if worker in self.idle else -1))
        try:
            if is_new:
                worker.wait_until_ready()
            yield worker
        except BaseException:
            worker.end()
            raise
        finally:
            with self._lock:
                if worker in self._busy and worker.exit_code is None:
                    self.idle.append(worker)
                self._busy.discard(worker)

    def restart(self) -> None:
        """Ends all its workers. New ones start as they are needed."""
        with self._lock:
            _end_all(self.idle, self._busy)

    def close(self) -> None:
        with self._lock:
            self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Turns into None, so that an entrant that is sent to a worker plays right there."""
        return type(None), ()


def _end_all(idle: list[Worker], busy: set[Worker]) -> None:
    for worker in idle:
        worker._hang_up()  # so that they leave side by side
    for worker in [*busy, *idle]:
        worker.end(0 if worker in busy else _LEAVING_SECONDS)
    idle.clear()
    busy.clear()
