"""What a worker process does: it calls the functions that it is sent, one at a time, and sends back what came of them.

It plays in its main thread, with nobody watching from inside: `runner.pool` does that from outside.
"""

import contextlib
import logging
import mmap
import os
import pickle
import signal
import sys
import threading
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from simcards.compiling.origins import PackagesHere
from simcards.errors import PolicyError, SimcardsError
from simcards.players import watching
from simcards.players.neighbours import in_the_same_folder
from simcards.players.tracebacks import users_traceback
from simcards.players.venue import Venue
from simcards.runner.parcels import pack, unpack
from simcards.text import notices

SHARED_WORDS = 4096  # the first counts excuses, and the rest are a board

shared = np.zeros(SHARED_WORDS, np.int64)
venue = Venue()


class Briefing(NamedTuple):
    """The first that it is sent."""

    shared_file: str
    move_timeout: float
    on_cluster: bool
    arguments: list[str]  # these two decide which modules a policy file finds
    finds_packages_here: bool


class Notice(NamedTuple):
    level: int
    text: str


class Reply(NamedTuple):
    parcel: bytes
    is_error: bool


def serve() -> None:
    requests, replies = _take_over_streams()
    sender = _Sender(replies)
    notices.addHandler(sender)
    notices.setLevel(logging.INFO)
    notices.propagate = False
    _move_in(pickle.load(requests))
    try:
        while True:
            with in_the_same_folder():
                sender.send(_answer(pickle.load(requests)))
    except (EOFError, OSError):
        _leave()


def _take_over_streams() -> tuple[BinaryIO, BinaryIO]:
    """A policy finds no input, and its output goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _move_in(briefing: Briefing) -> None:
    global shared
    with Path(briefing.shared_file).open("r+b") as file:
        shared = np.frombuffer(mmap.mmap(file.fileno(), 0), np.int64)
    with contextlib.suppress(OSError):
        Path(briefing.shared_file).unlink()
    with contextlib.suppress(OSError):  # on Linux, a policy that uses up the memory takes only its own process down
        Path("/proc/self/oom_score_adj").write_text("1000")
    watching.count_excuses_in(shared.data)  # type: ignore[arg-type]
    venue.move_timeout, venue.on_cluster, sys.argv = briefing.move_timeout, briefing.on_cluster, briefing.arguments
    if briefing.finds_packages_here:
        sys.meta_path.append(PackagesHere())
    sys.breakpointhook = _refuse_to_debug
    signal.signal(signal.SIGTERM, lambda *_: _leave())


def _answer(parcel: bytes) -> Reply:
    try:
        function, arguments = unpack(parcel, venue, arriving=True)
        return Reply(pack(function(*arguments), with_functions=True), False)
    except SimcardsError as error:
        return Reply(pack(error, with_functions=False), True)
    except BaseException as error:
        return Reply(pack(Unforeseen(users_traceback(error)), with_functions=False), True)


class Unforeseen(PolicyError):
    """Anything else that was raised while a user's code was loaded or compiled."""


def _refuse_to_debug(*arguments: object, **options: object) -> None:
    if os.environ.get("PYTHONBREAKPOINT") != "0":
        raise RuntimeError("a worker process has no terminal. To debug, use --jobs 1, or replay.")


def _leave() -> None:
    """Without waiting for any threads that a policy has started."""
    try:
        venue.close()
        sys.stderr.flush()
    finally:
        os._exit(0)


class _Sender(logging.Handler):
    def __init__(self, replies: BinaryIO) -> None:
        super().__init__()
        self._replies, self._sending = replies, threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        self.send(Notice(record.levelno, record.getMessage()))

    def send(self, message: Notice | Reply) -> None:
        with self._sending:
            pickle.dump(message, self._replies)
            self._replies.flush()
