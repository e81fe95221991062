"""Worker processes on Windows, where a job object ends each of them with everything that it has started."""

import ctypes
import mmap
import os
import subprocess
import sys
import uuid
from typing import IO, cast

from simcards.players import worker
from simcards.players.processes import ONE_THREAD, SHARED_BYTES, python_command

_KILL_ON_CLOSE, _EXTENDED_LIMITS, _MAY_ASSIGN = 0x2000, 9, 0x0101

if sys.platform == "win32":
    _kernel32 = ctypes.WinDLL("kernel32")

    class WindowsProcess:
        """A worker process, with pipes to it and the memory that it shares."""

        def __init__(self) -> None:
            name = f"simcards-{uuid.uuid4().hex}"
            self.memory = mmap.mmap(-1, SHARED_BYTES, name)
            self._process = subprocess.Popen(
                python_command(_serve, name),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=ONE_THREAD | os.environ,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which is deaf to Ctrl-C
            )
            pipes = self._process.stdin, self._process.stdout, self._process.stderr
            self.requests, self.replies, self.errors = cast(tuple[IO[bytes], ...], pipes)
            self._job = _kernel32.CreateJobObjectW(None, None)
            limits = (ctypes.c_uint64 * 18)(0, 0, _KILL_ON_CLOSE)
            _kernel32.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))

        def adopt(self, pid: int) -> None:
            """Ties the worker's life to ours. It names itself, since a virtual environment starts it by a launcher."""
            handle = _kernel32.OpenProcess(_MAY_ASSIGN, False, pid)
            _kernel32.AssignProcessToJobObject(self._job, handle)
            _kernel32.CloseHandle(handle)

        def kill(self) -> int:
            """Ends it and all its descendants, and returns its exit code."""
            _kernel32.CloseHandle(self._job)
            self._process.kill()
            return self._process.wait()

    def _serve(memory_name: str) -> None:
        worker.serve(mmap.mmap(-1, SHARED_BYTES, memory_name))
