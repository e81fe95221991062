"""Standard streams that may be closed, or whose reader may leave. Losing the notices must not end a run."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from simcards.text import printable


def reopen_closed() -> None:
    """Opens each closed standard stream on the null device, so that no file of a run gets its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))


def discard(stream: TextIO) -> None:
    """Sends all that is still written to a stream to the null device."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(message: str) -> None:
    """Prints a line on stderr, which is looked up each time because the progress bar stands in for it."""
    print(printable(message), file=Forgiving(sys.stderr), flush=True)


class Forgiving:
    """A stream that discards what it can no longer write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError:
            discard(self._stream)
            return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError:
            discard(self._stream)

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


class WindowsPipe:
    """A stream that raises BrokenPipeError once its reader has left. Windows itself reports an invalid argument."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with _as_broken_pipe():
            return self._stream.write(text)

    def flush(self) -> None:
        with _as_broken_pipe():
            self._stream.flush()

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


@contextlib.contextmanager
def _as_broken_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise
