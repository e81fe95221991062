"""Child processes that never outlive this one, however it ends."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import IO, cast

# It leads the child's process group. Its input closes when we die, even of SIGKILL, and it takes the group along.
_KEEPER = "import os; os.read(0, 1); os.killpg(0, 9)"
_PIPE_BYTES = 65_536


class Child:
    """With pipes to its input and output. Being in a group of its own, it doesn't get the terminal's Ctrl-C."""

    def __init__(
        self, words: Sequence[str], folder: str | None = None, environment: Mapping[str, str] | None = None
    ) -> None:
        self._keeper = None
        if sys.platform != "win32":
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _KEEPER],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
        try:
            self.process = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                cwd=folder,
                env=environment,
                process_group=self._keeper.pid if self._keeper else None,
            )
        except BaseException:
            self._kill_group()
            raise
        self.input, self.output = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def send(self, content: bytes) -> None:
        """One that has stopped reading is found out by its not answering."""
        rest = memoryview(content)
        with contextlib.suppress(OSError, ValueError):
            while rest:
                rest = rest[self.input.write(rest) :]

    def receive(self, seconds: float) -> bytes | None:
        """What it writes within that time: None for nothing, and no bytes if its output has closed."""
        try:
            return self.output.read(_PIPE_BYTES) if _can_be_read(self.output, seconds) else None
        except (OSError, ValueError):
            return b""

    def end(self, patience: float = 0) -> str:
        """Closes its input, gives it so many seconds to leave, and kills all that is left. Says how it ended."""
        self.input.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        code = self.process.poll()
        self._kill_group()
        self.process.kill()
        self.process.wait()
        if code is None:
            return "closed its output"
        names = {-each.value: each.name for each in signal.Signals}
        return f"exited with code {code}" if code >= 0 else f"crashed ({names.get(code, code)})"

    def _kill_group(self) -> None:
        keeper, self._keeper = self._keeper, None
        if keeper and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(keeper.pid, signal.SIGKILL)
            keeper.communicate()


def _can_be_read(pipe: IO[bytes], seconds: float) -> bool:
    if sys.platform == "win32":  # which can't wait for a pipe
        import _winapi
        import msvcrt

        end, handle = time.monotonic() + seconds, msvcrt.get_osfhandle(pipe.fileno())
        while not (waiting := _winapi.PeekNamedPipe(handle)[0]) and time.monotonic() < end:
            time.sleep(0.0002)
        return bool(waiting)
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return bool(poll.poll(1000 * seconds))
