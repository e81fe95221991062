"""Where the policies of one call play, and the processes that are kept going for them until it ends."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Protocol, Self, TypeVar, cast

from simcards.core.inputs import DEFAULT_MOVE_TIMEOUT
from simcards.errors import RunError


class Closable(Protocol):
    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Closable)


class Venue:
    def __init__(
        self,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
        jobs: int = 1,
        on_cluster: bool = False,
        confines_all: bool = False,
    ) -> None:
        """`confines_all` keeps every user's code out of this process, compiled or not."""
        self.move_timeout, self.jobs, self.on_cluster, self.confines_all = move_timeout, jobs, on_cluster, confines_all
        self._kept: dict[Hashable, Closable] = {}
        self._lock, self._stack = threading.RLock(), contextlib.ExitStack()
        self._end = weakref.finalize(self, self._stack.close)  # a Table is never closed

    @property
    def confines_uncompiled(self) -> bool:
        return self.confines_all or self.on_cluster or self.jobs > 1

    def kept(self, key: Hashable, start: Callable[[], Kept]) -> Kept:
        """What was started under this key, or else a new one."""
        with self._lock:
            if not self._end.alive:
                raise RunError("the run has ended.")
            if key not in self._kept:
                self._kept[key] = self._stack.enter_context(contextlib.closing(start()))
            return cast(Kept, self._kept[key])

    def close(self) -> None:
        with self._lock:
            self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
