"""Threads that play chunks, or wait for a worker process to.

A thread inside compiled code can't be stopped, so they are daemons, and nothing ever waits for one.
"""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import Protocol, TypeVar

from simcards.run.plan import Plan
from simcards.run.runner import ChunkResult, PlanRunner

Value = TypeVar("Value")
Report = Callable[[ChunkResult | Exception], None]


class Executor(Protocol):
    """Something that plays chunks of deals: threads, or a cluster."""

    slots: int  # how many chunks it plays at once
    chunk_seconds: float  # how long a chunk should take

    def submit(self, plan: Plan, first: int, deals: int, report: Report) -> None:
        """Queues a chunk and returns at once. Another thread calls `report` with the result."""

    def check(self) -> None:
        """Raises RunError if the chunks that are out will never come back."""

    def cancel(self) -> None:
        """Drops the chunks that are waiting. New ones may follow."""

    def close(self) -> None:
        """Lets its workers go."""


def in_background(task: Callable[[], Value]) -> Future[Value]:
    """Starts the task in a daemon thread, and returns its future."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def finish(future: Future[Value]) -> Value:
    """Returns the future's result. It waits in short spells, since on some systems Ctrl-C can't end a long one."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()


def interruptibly(task: Callable[[], Value]) -> Value:
    """Returns the task's result. Ctrl-C still works while the task compiles, or is stuck in a policy."""
    return finish(in_background(task))


def map_in_order(tasks: Iterable[Callable[[], Value]], threads: int) -> Iterator[Value]:
    """Yields the tasks' results in order, with up to `threads` of them running at once."""
    running: deque[Future[Value]] = deque()
    for task in tasks:
        running.append(in_background(task))
        if len(running) == threads:
            yield finish(running.popleft())
    yield from map(finish, running)


class ThreadExecutor:
    """An executor that plays chunks on this machine's threads."""

    chunk_seconds = 0.1

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._tasks: queue.SimpleQueue[tuple[Plan, int, int, Report] | None] = queue.SimpleQueue()
        self._runners: dict[Plan, PlanRunner] = {}
        self._failed: dict[Plan, int] = {}  # a deal after which no chunk is of any use
        self._compiling = threading.Lock()
        self._closed = False
        for _ in range(slots):
            threading.Thread(target=self._work, daemon=True).start()

    def submit(self, plan: Plan, first: int, deals: int, report: Report) -> None:
        self._tasks.put((plan, first, deals, report))

    def check(self) -> None:
        """Does nothing, since threads don't get lost."""

    def cancel(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                self._tasks.get_nowait()

    def close(self) -> None:
        self._closed = True
        for _ in range(self.slots):
            self._tasks.put(None)

    def _work(self) -> None:
        while (task := self._tasks.get()) and not self._closed:
            plan, first, deals, report = task
            if first > self._failed.get(plan, first):
                continue
            try:
                with self._compiling:
                    if plan not in self._runners:
                        self._runners[plan] = PlanRunner(plan)
                played = self._runners[plan].play(first, deals)
                if played.failure:
                    self._failed[plan] = played.failure.number
                report(played)
            except Exception as error:
                report(error)
