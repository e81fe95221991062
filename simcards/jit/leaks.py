"""Counts the memory that compiled code allocates and never frees."""

import threading
from collections.abc import Callable
from typing import TypeVar

from numba.core.runtime import _nrt_python as runtime

Value = TypeVar("Value")

_counting = threading.Lock()


def with_leaks(task: Callable[[], Value]) -> tuple[Value, int]:
    """Returns a task's result, and how many blocks it left. Other threads' count too, so it is only a suspicion."""
    with _counting:
        was_on = runtime.memsys_stats_enabled()
        runtime.memsys_enable_stats()
        try:
            before = runtime.memsys_get_stats_alloc() - runtime.memsys_get_stats_free()
            return task(), runtime.memsys_get_stats_alloc() - runtime.memsys_get_stats_free() - before
        finally:
            if not was_on:
                runtime.memsys_disable_stats()
