"""Running a compiled policy as plain Python in order to compare its two forms."""

import contextlib
import functools
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from numba.core.dispatcher import Dispatcher, OmittedArg
from numba.core.errors import NumbaError

from simcards.core.game import BaseView
from simcards.core.policy import Policy, built_in_runner
from simcards.core.streams import stream
from simcards.players.built_ins import run_compiled
from simcards.players.tracebacks import LineTracer


def ask_plainly(policy: Policy, view: BaseView, key: int, tracer: LineTracer) -> object:
    """Returns a policy's move as plain Python, or the exception that it raises. `key` starts its random stream."""
    uncompilable: list[Dispatcher] = []
    token = built_in_runner.set(_run_untraced)
    try:
        while True:
            try:
                with _running_plain(uncompilable), tracer:
                    return policy.function(view, stream(key), **policy.values)
            except (Exception, SystemExit) as error:
                helper = _helper_that_failed(error)
                if helper is None or helper in uncompilable:
                    return error
                uncompilable.append(helper)
    finally:
        built_in_runner.reset(token)


def _helper_that_failed(error: BaseException) -> Dispatcher | None:
    """A user's @njit function that takes `rng` or calls ours, which numba can compile only through simcards."""
    frames = traceback.walk_tb(error.__traceback__ if isinstance(error, NumbaError) else None)
    return next((own for frame, _ in frames if isinstance(own := frame.f_locals.get("self"), Dispatcher)), None)


@contextlib.contextmanager
def _running_plain(helpers: Sequence[Dispatcher]) -> Iterator[None]:
    """numba calls whatever this method of a helper returns for arguments that it has no code for."""
    for helper in helpers:
        vars(helper)["_compile_for_args"] = lambda *_, helper=helper: functools.partial(_call_plain, helper)
    try:
        yield
    finally:
        for helper in helpers:
            vars(helper).pop("_compile_for_args", None)


def _call_plain(helper: Dispatcher, *arguments: object) -> object:
    return helper.py_func(*(each.value if isinstance(each, OmittedArg) else each for each in arguments))


def _run_untraced(*call: Any) -> int | None:
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        return run_compiled(*call)
    finally:
        sys.settrace(tracer)
