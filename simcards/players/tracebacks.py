"""Errors in a policy, cut down to the user's own lines."""

import functools
import linecache
import math
import sys
import sysconfig
import traceback
from pathlib import Path
from types import FrameType
from typing import Any, Self

_PACKAGE = Path(__file__).parent.parent
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


@functools.cache
def is_ours(file: str) -> bool:
    """Returns whether a file is part of simcards."""
    return _PACKAGE in Path(file).parents


def is_library(file: str) -> bool:
    """Returns whether a file belongs to Python or to an installed package."""
    return file.startswith((_STANDARD_LIBRARY, "<frozen", "<string")) or "-packages" in file


def users_traceback(error: BaseException, with_kind: bool = True) -> str:
    """Returns an error's traceback without the frames of simcards and of Python's imports."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not is_ours(frame.filename)
        and not frame.filename.startswith("<frozen")
        and "importlib" not in frame.filename
    ]
    last = traceback.format_exception_only(error) if with_kind else [str(error)]
    return "".join(traceback.format_list(frames) + last).rstrip()


def quoted_line(file: str, line: int) -> str:
    """Returns a line of source as a traceback shows it."""
    return f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'


class OutOfSteps(BaseException):
    """The end of traced code that has run for too long. It is no Exception, so that a policy doesn't catch it."""


class LineTracer:
    """A tracer that notes the last of the user's own lines to run, and counts calls and lines against a budget."""

    def __init__(self, steps: float = math.inf) -> None:
        self.steps, self._place = steps, ("", 0)

    @property
    def last_line(self) -> str:
        """The end of a sentence that points at that line."""
        return f", from this line.\n{quoted_line(*self._place)}" if self._place[0] else "."

    def __enter__(self) -> Self:
        self._earlier = sys.gettrace()
        sys.settrace(self._trace)
        return self

    def __exit__(self, *error: object) -> None:
        sys.settrace(self._earlier)

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps -= 1
        if self.steps < 0:
            raise OutOfSteps
        if not _is_users(frame.f_code.co_filename):
            return None
        if event == "line":
            self._place = frame.f_code.co_filename, frame.f_lineno
        return self._trace


@functools.cache
def _is_users(file: str) -> bool:
    return not (is_ours(file) or is_library(file))
