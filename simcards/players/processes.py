"""What starting and watching another process takes on every platform."""

import codecs
import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

SHARED_BYTES = 1 << 18
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # the other cores have workers of their own
PIPE_BYTES = 65_536

_TAIL_CHARACTERS = 2_000
_WINDOWS_STACK_OVERFLOW = 0xC00000FD
_WINDOWS_CRASHES = {0xC0000005: "access violation", _WINDOWS_STACK_OVERFLOW: "stack overflow", 0xC0000409: "abort"}


def python_command(function: Callable[[str], object], argument: str) -> list[str]:
    """Returns the command that calls a function in a Python like this one, without running the caller's script."""
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    module, name = function.__module__, function.__name__
    script = f"import sys; sys.path[:] = sys.argv[2:]; from {module} import {name}; {name}(sys.argv[1])"
    return [sys.executable, *flags, "-P", "-c", script, argument, *map(str, sys.path)]


def describe_exit(code: int) -> str:
    """Says how a process ended, such as "exited with code 3" or "crashed (SIGSEGV)"."""
    if 0 <= code < 0xC0000000:
        return f"exited with code {code}"
    names = {-each.value: each.name for each in signal.Signals} | _WINDOWS_CRASHES
    return f"crashed ({names.get(code, hex(code))})"


def suggests_stack_overflow(code: int) -> bool:
    """Returns whether a process that runs out of stack ends with this exit code."""
    if sys.platform == "win32":
        return code == _WINDOWS_STACK_OVERFLOW
    return -code in (signal.SIGSEGV, signal.SIGBUS)


class Echo(threading.Thread):
    """A thread that passes another process's stderr on to ours, and remembers the end of it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe, self.tail = pipe, ""
        self.start()

    def run(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._pipe:
            while content := os.read(self._pipe.fileno(), PIPE_BYTES):
                text = decoder.decode(content).replace("\r\n", "\n")
                self.tail = (self.tail + text)[-_TAIL_CHARACTERS:]
                with contextlib.suppress(OSError, ValueError):  # it must not block because nobody reads our stderr
                    print(text, end="", file=sys.stderr, flush=True)
