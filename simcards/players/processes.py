"""Starting a worker process, and ending it together with everything that it has started, however the run ends.

On Windows a job object does that. Elsewhere each worker is forked from a server that has done the slow imports once,
and has a keeper, which outlives it just long enough to kill what it leaves behind.
"""

import codecs
import contextlib
import ctypes
import gc
import importlib
import mmap
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from typing import IO, NoReturn, cast

import psutil

from simcards.errors import RunError

SHARED_BYTES = 1 << 18
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # the other cores have workers of their own
PIPE_BYTES = 65_536

_WORKER = "simcards.players.worker"  # the module that a new process runs
_TAIL_CHARACTERS = 2_000
_WINDOWS_CRASHES = {0xC0000005: "access violation", 0xC00000FD: "stack overflow", 0xC0000409: "abort"}


def describe_exit(code: int) -> str:
    """Says how a process ended, such as "exited with code 3" or "crashed (SIGSEGV)"."""
    if 0 <= code < 0xC0000000:
        return f"exited with code {code}"
    names = {-each.value: each.name for each in signal.Signals} | _WINDOWS_CRASHES
    return f"crashed ({names.get(code, hex(code))})"


class Echo(threading.Thread):
    """Passes another process's stderr on to ours, and remembers the end of it."""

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


def _python(statement: str, argument: object) -> list[str]:
    """Returns the command for a Python like this one. Unlike multiprocessing, it doesn't run the caller's script."""
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    script = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import *; {statement}"
    return [sys.executable, *flags, "-P", "-c", script, str(argument), *map(str, sys.path)]


def _serve(memory: mmap.mmap) -> NoReturn:
    importlib.import_module(_WORKER).serve(memory)
    os._exit(0)


if sys.platform == "win32":
    _kernel32 = ctypes.WinDLL("kernel32")
    _KILL_ON_CLOSE, _EXTENDED_LIMITS, _MAY_ASSIGN = 0x2000, 9, 0x0101

    class Process:
        """A worker process, with pipes to it and the memory that it shares."""

        def __init__(self) -> None:
            name = f"simcards-{uuid.uuid4().hex}"
            self.memory = mmap.mmap(-1, SHARED_BYTES, name)
            self._process = subprocess.Popen(
                _python("serve_by_name(sys.argv[1])", name),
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

    def serve_by_name(name: str) -> NoReturn:
        _serve(mmap.mmap(-1, SHARED_BYTES, name))

else:
    _ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER
    _LOOK_SECONDS = 0.02

    _starting = threading.Lock()
    _server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    class Process:
        """A worker process, with pipes to it and the memory that it shares."""

        def __init__(self) -> None:
            (self._keeper, theirs), requests, replies, errors = socket.socketpair(), os.pipe(), os.pipe(), os.pipe()
            with theirs, tempfile.TemporaryFile() as file:
                try:
                    file.truncate(SHARED_BYTES)
                except OSError as error:
                    raise RunError(f"a worker needs a file in {tempfile.gettempdir()}: {error.strerror}.") from None
                self.memory = mmap.mmap(file.fileno(), 0)
                streams = [requests[0], replies[1], errors[1]]
                socket.send_fds(_fork_server(), [b"+"], [theirs.fileno(), file.fileno(), *streams])
            for each in streams:
                os.close(each)
            self.requests: IO[bytes] = os.fdopen(requests[1], "wb")
            self.replies, self.errors = (cast(IO[bytes], os.fdopen(each, "rb")) for each, _ in (replies, errors))

        def adopt(self, pid: int) -> None:
            """Does nothing, since its keeper ties its life to ours."""

        def kill(self) -> int:
            """Ends it and all its descendants, and returns its exit code."""
            with self._keeper, contextlib.suppress(OSError, ValueError):
                self._keeper.shutdown(socket.SHUT_WR)
                return int(self._keeper.recv(16))
            return -signal.SIGKILL

    def _fork_server() -> socket.socket:
        global _server
        with _starting:
            if _server is None or _server[0].poll() is not None:
                ours, theirs = socket.socketpair()
                with theirs:
                    process = subprocess.Popen(
                        _python("serve_forks(int(sys.argv[1]))", theirs.fileno()),
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        env=ONE_THREAD | os.environ,
                        pass_fds=[theirs.fileno()],
                        start_new_session=True,  # so that the terminal neither interrupts nor stops its workers
                    )
                _server = process, ours
            return _server[1]

    def serve_forks(descriptor: int) -> NoReturn:
        """Forks a keeper and its worker for each request, until the process that asks has ended."""
        if sys.platform == "linux":  # on macOS, the system's own libraries don't survive a fork
            importlib.import_module(_WORKER).warm_up()
            gc.freeze()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        requests = socket.socket(fileno=descriptor)
        while descriptors := socket.recv_fds(requests, 1, 5)[1]:
            if os.fork() == 0:
                requests.close()
                _keep(*descriptors)
            for each in descriptors:
                os.close(each)
        os._exit(0)

    def _keep(line: int, memory: int, *streams: int) -> NoReturn:
        """Forks the worker, waits until it ends or the run hangs up, kills what is left, and reports the exit code."""
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
        if (worker := os.fork()) == 0:
            os.setpgid(0, 0)
            shared = mmap.mmap(memory, 0)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            for each in (line, memory, *streams):
                os.close(each)
            _serve(shared)
        for each in streams:
            os.close(each)
        ended = status = 0
        while not (ended or select.select([line], [], [], _LOOK_SECONDS)[0]):
            ended, status = os.waitpid(worker, os.WNOHANG)
        while descendants := psutil.Process().children(recursive=True):
            for descendant in descendants:
                with contextlib.suppress(psutil.Error):
                    descendant.kill()
            ended, code = os.wait()
            status = code if ended == worker else status
        with contextlib.suppress(OSError):  # where orphans aren't adopted, most are still in the worker's group
            os.killpg(worker, signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.write(line, b"%d" % os.waitstatus_to_exitcode(status))
        os._exit(0)
