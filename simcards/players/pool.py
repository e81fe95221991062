"""The run's side of its worker processes, which can hang or crash without taking the run along."""

import contextlib
import functools
import math
import os
import pickle
import queue
import sys
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar, cast

from simcards.core.inputs import DEFAULT_MOVE_TIMEOUT
from simcards.errors import RunError
from simcards.players.failures import MoveFailure, Status, too_slow
from simcards.players.processes import Echo, describe_exit, suggests_stack_overflow
from simcards.players.worker import EXCUSES, Notice, Prompt, Reply, Surroundings, join_run, leave_run, rows_of
from simcards.text import notices

if sys.platform == "win32":
    from simcards.players.windows_process import WindowsProcess as Process
else:
    from simcards.players.fork_server import ForkedProcess as Process

Value = TypeVar("Value")

NOTICE_SECONDS = 10
_POLL_SECONDS = 0.1
_LEAVING_SECONDS = 3

# Workers that closed pools have left, with their machine code loaded. They end with this process, and are listed by its
# id, since a fork of it can't use them.
_spares: defaultdict[int, list["Worker"]] = defaultdict(list)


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
    def borrowed(self, worker: "Worker | None" = None) -> Iterator["Worker"]:
        """Lends a worker, by default the last one used. Any error ends it, with whatever a policy has left running."""
        with self._lock:
            if not self._close.alive:
                raise RunError("the run has ended.")
            if is_new := not self.idle:
                worker = _spare_or_new_worker()
            else:
                worker = self.idle.pop(self.idle.index(worker) if worker in self.idle else -1)
            self._busy.add(worker)
        try:
            if is_new:
                worker.join_run(Surroundings.here(self.may_debug, self.move_timeout))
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
        """Leaves the workers that are as good as new for later pools, and ends the others."""
        with self._lock:
            try:
                for worker in list(filter(Worker.is_reusable, self.idle)):
                    self.idle.remove(worker)
                    _spares[os.getpid()].append(worker)
            finally:
                self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Turns into None, so that an entrant that is sent to a worker plays right there."""
        return type(None), ()


class Worker:
    """One worker process, and a note of what it has been sent."""

    def __init__(self) -> None:
        self._process = Process()
        self._shared = rows_of(self._process.memory)
        self.game_memories = self._shared[1:]  # one for each of its threads
        self._messages: queue.SimpleQueue[Notice | Prompt | Reply | None] = queue.SimpleQueue()
        self._echo = Echo(self._process.errors)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._ending = threading.Lock()
        self.exit_code: int | None = None

    def join_run(self, surroundings: Surroundings) -> None:
        """Gets it ready for a run, which as yet has sent it nothing."""
        self.objects: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self.copies: set[tuple[str, int]] = set()  # of users' code, by fingerprint and number
        self.uses: Counter[str] = Counter()  # by fingerprint
        self.unchecked: dict[str, str] = {}  # the labels of the code that has played since its last check of memory
        self._is_debugged = "pydevd" in sys.modules  # an editor's debugger follows new processes
        self._shared[:] = 0
        try:
            self._process.adopt(self.call(functools.partial(join_run, surroundings)))
        except MoveFailure as failure:
            raise RunError(f"a worker process {failure.action} as it started. {failure.detail}") from None

    def is_reusable(self) -> bool:
        """Returns whether it may serve another run, as it may if it answers and has run none of a user's Python."""
        try:
            return self.call(leave_run, _LEAVING_SECONDS)
        except MoveFailure:
            return False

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
                    self.hang_up()
                    self._listener.join(patience)
                self.exit_code = self._process.kill()
                self.hang_up()
                self._echo.join(_LEAVING_SECONDS)
            return self.exit_code

    def hang_up(self) -> None:
        """Tells it that there are no more tasks, so that it leaves."""
        with contextlib.suppress(OSError):
            self._process.requests.close()

    def _send(self, message: object) -> None:
        """Sends a message. A worker that is gone is found out by its not answering."""
        with contextlib.suppress(OSError, ValueError):
            pickle.dump(message, self._process.requests)
            self._process.requests.flush()

    def _reply(self, seconds: float, on_delay: Callable[[], None]) -> Reply:
        polls, seen = 0, b""  # counting polls rather than seconds leaves out any time that this process is suspended
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                is_excused = self._shared[0, EXCUSES] or self._is_debugged
                earlier, seen = seen, self._shared.tobytes()
                polls = 0 if is_excused or seen != earlier else polls + 1
                if polls * _POLL_SECONDS >= seconds:
                    self.end()
                    raise too_slow(seconds) from None
                if polls == round(NOTICE_SECONDS / _POLL_SECONDS):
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
                raise _crash(self.end(_LEAVING_SECONDS))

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


def _crash(exit_code: int) -> MoveFailure:
    if suggests_stack_overflow(exit_code):
        return MoveFailure(Status.CRASHED, describe_exit(exit_code), "The usual cause is a recursion without end.")
    return MoveFailure(Status.CRASHED, describe_exit(exit_code), "That ended its worker process.")


def _spare_or_new_worker() -> Worker:
    with contextlib.suppress(IndexError):
        while not (worker := _spares[os.getpid()].pop()).is_reusable():  # it may have been killed meanwhile
            worker.end()
        return worker
    return Worker()


def _end_all(idle: list[Worker], busy: set[Worker]) -> None:
    for worker in idle:
        worker.hang_up()  # so that they leave side by side
    for worker in [*busy, *idle]:
        worker.end(0 if worker in busy else _LEAVING_SECONDS)
    idle.clear()
    busy.clear()
