"""Running a compiled policy as plain Python, within a budget, in order to compare its two forms."""

import contextlib
import functools
import sys
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from numba.core.dispatcher import Dispatcher, OmittedArg
from numba.core.errors import NumbaError

from simcards.core.game import BaseView
from simcards.core.policy import Policy, built_in_runner
from simcards.core.streams import Rng, stream
from simcards.players.built_ins import run_compiled
from simcards.players.tracebacks import is_ours

if TYPE_CHECKING:
    from _typeshed import TraceFunction


_HUGE_BITS = 100_000


class Answer(NamedTuple):
    returned: object
    error: BaseException | None
    line: tuple[str, int]  # the last of the user's that ran


class OutOfSteps(BaseException):
    """Not an Exception, so that a policy doesn't catch it."""


class Interpreter:
    """Asks policies within a budget of steps, which unlike one of seconds is the same on any machine."""

    def __init__(self, steps: int) -> None:
        self.steps, self._line = steps, ("", 0)
        self._uncompilable: list[Dispatcher] = []

    def ask(self, policy: Policy, view: BaseView, key: int) -> Answer:
        """`key` is that of its random stream. Raises OutOfSteps."""
        while True:
            with _running_plain(self._uncompilable):
                answer = self._ask_once(policy, view, stream(key))
            helper = _helper_that_failed(answer.error)
            if helper is None or helper in self._uncompilable:
                return answer
            self._uncompilable.append(helper)

    def _ask_once(self, policy: Policy, view: BaseView, rng: Rng) -> Answer:
        token, tracer = built_in_runner.set(_run_untraced), sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return Answer(policy.function(view, rng, **policy.values), None, self._line)
        except (Exception, SystemExit) as error:
            return Answer(None, error, self._line)
        finally:
            sys.settrace(tracer)
            built_in_runner.reset(token)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> "TraceFunction | None":
        self._step()
        return None if _is_our_file(frame.f_code.co_filename) else self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> "TraceFunction":
        self._step()
        if event == "line":
            self._line = frame.f_code.co_filename, frame.f_lineno
            # One step with such a number can take hours, and nothing can interrupt it.
            if self.steps % 4 == 0 and any(map(_is_huge, frame.f_locals.values())):
                raise OverflowError("a whole number grows without bound here, where compiled code keeps 64 bits")
        return self._on_line

    def _step(self) -> None:
        self.steps -= 1
        if self.steps < 0:
            raise OutOfSteps


_is_our_file = functools.cache(is_ours)


def _is_huge(value: object) -> bool:
    return type(value) is int and value.bit_length() > _HUGE_BITS


def _helper_that_failed(error: BaseException | None) -> Dispatcher | None:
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
