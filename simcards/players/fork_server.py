"""Worker processes on Linux and macOS, which are forked from a server that has done the slow imports once.

Each worker has a keeper process, which outlives it just long enough to kill whatever it leaves behind.
"""

import contextlib
import ctypes
import gc
import mmap
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from typing import IO, NoReturn

import psutil

from simcards.errors import RunError
from simcards.players.processes import ONE_THREAD, SHARED_BYTES, python_command

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.1

_starting = threading.Lock()
_server: tuple[subprocess.Popen[bytes], socket.socket] | None = None


class ForkedProcess:
    """A worker process, with pipes to it and the memory that it shares."""

    def __init__(self) -> None:
        self._keeper, keepers_end = socket.socketpair()
        stdin, requests = os.pipe()
        replies, stdout = os.pipe()
        errors, stderr = os.pipe()
        with keepers_end, tempfile.TemporaryFile() as file:
            try:
                file.truncate(SHARED_BYTES)
            except OSError as error:
                raise RunError(f"a worker needs a file in {tempfile.gettempdir()}: {error.strerror}.") from None
            self.memory = mmap.mmap(file.fileno(), 0)
            socket.send_fds(_server_socket(), [b"+"], [keepers_end.fileno(), file.fileno(), stdin, stdout, stderr])
        for each in (stdin, stdout, stderr):
            os.close(each)
        self.requests: IO[bytes] = os.fdopen(requests, "wb")
        self.replies: IO[bytes] = os.fdopen(replies, "rb")
        self.errors: IO[bytes] = os.fdopen(errors, "rb")

    def adopt(self, pid: int) -> None:
        """Does nothing, since its keeper ties its life to ours."""

    def kill(self) -> int:
        """Ends it and all its descendants, and returns its exit code."""
        with self._keeper, contextlib.suppress(OSError, ValueError):
            self._keeper.shutdown(socket.SHUT_WR)
            return int(self._keeper.recv(16))
        return -signal.SIGKILL


def _server_socket() -> socket.socket:
    """Returns the socket to this process's fork server, which is started if need be."""
    global _server
    with _starting:
        if _server is None or _server[0].poll() is not None:
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    python_command(_serve_forks, str(theirs.fileno())),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=ONE_THREAD | os.environ,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # so that the terminal neither interrupts nor stops its workers
                )
            _server = process, ours
        return _server[1]


def _serve_forks(descriptor: str) -> NoReturn:
    """Forks a keeper and its worker for each request, until the process that asks has ended."""
    if sys.platform == "linux":  # on macOS, the system's own libraries don't survive a fork
        from simcards.players import worker

        gc.disable()  # imports make little garbage, and looking for it takes much of their time
        worker.warm_up_for_any_game()
        gc.freeze()
        gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=int(descriptor))
    while descriptors := socket.recv_fds(requests, 1, 5)[1]:
        if os.fork() == 0:
            requests.close()
            _keep(*descriptors)
        for each in descriptors:
            os.close(each)
    os._exit(0)


def _keep(connection: int, memory: int, *streams: int) -> NoReturn:
    """Forks the worker, waits until it ends or the run hangs up, kills what is left, and reports the exit code."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children
    if (worker := os.fork()) == 0:
        os.close(connection)
        _become_worker(memory, streams)
    for each in streams:
        os.close(each)
    ended = status = 0
    while not (ended or select.select([connection], [], [], _POLL_SECONDS)[0]):
        ended, status = os.waitpid(worker, os.WNOHANG)
    while descendants := psutil.Process().children(recursive=True):
        for descendant in descendants:
            with contextlib.suppress(psutil.Error):
                descendant.kill()
        ended, code = os.wait()
        if ended == worker:
            status = code
    with contextlib.suppress(OSError):  # where orphans aren't adopted, most are still in the worker's group
        os.killpg(worker, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.write(connection, b"%d" % os.waitstatus_to_exitcode(status))
    os._exit(0)


def _become_worker(memory: int, streams: tuple[int, ...]) -> NoReturn:
    os.setpgid(0, 0)
    shared = mmap.mmap(memory, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    for each in (memory, *streams):
        os.close(each)
    from simcards.players import worker

    worker.serve(shared)
