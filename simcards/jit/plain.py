"""Runs a user's @njit helpers outside compiled code."""

import contextlib
import functools
import traceback
from collections.abc import Callable, Iterator, Sequence

from numba.core.dispatcher import Dispatcher, OmittedArg
from numba.core.errors import NumbaError


def call_plainly(task: Callable[[], object]) -> object:
    """Runs plain Python, in which any @njit helper that numba can't compile on its own runs as plain Python too."""
    uncompilable: list[Dispatcher] = []
    while True:
        try:
            with _running_plain(uncompilable):
                return task()
        except NumbaError as error:
            if (helper := _helper_that_failed(error)) is None or helper in uncompilable:
                raise
            uncompilable.append(helper)


def _helper_that_failed(error: BaseException) -> Dispatcher | None:
    """Returns the user's @njit function that failed, as one does that takes `rng` or calls ours."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((own for frame, _ in frames if isinstance(own := frame.f_locals.get("self"), Dispatcher)), None)


@contextlib.contextmanager
def _running_plain(helpers: Sequence[Dispatcher]) -> Iterator[None]:
    """Makes these helpers run as plain Python meanwhile, through numba's hook for arguments without code."""
    for helper in helpers:
        vars(helper)["_compile_for_args"] = lambda *_, helper=helper: functools.partial(_call_plain, helper)
    try:
        yield
    finally:
        for helper in helpers:
            vars(helper).pop("_compile_for_args", None)


def _call_plain(helper: Dispatcher, *arguments: object) -> object:
    return helper.py_func(*(each.value if isinstance(each, OmittedArg) else each for each in arguments))
