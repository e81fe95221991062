"""The line protocol: a program is sent one JSON object a line, and answers each with one line."""

import atexit
import codecs
import contextlib
import functools
import json
import os
import queue
import shutil
import subprocess
import threading
import time
from pathlib import Path
from typing import IO, cast

import msgspec

from simcards import cards
from simcards.core.game import BaseView, Setup
from simcards.core.streams import Rng
from simcards.errors import InputError
from simcards.players.command import ProgramCommand
from simcards.players.entrant import Entrant
from simcards.players.failures import MoveFailure, Status, too_slow
from simcards.players.processes import PIPE_BYTES, Echo, describe_exit
from simcards.players.worker import move_timeout, note_users_python

FORMAT = 1
MAX_ANSWER_BYTES = 65_536
_SEEDS = 1 << 53  # as many as a JavaScript number holds exactly
_LEAVING_SECONDS = 1
_POLL_SECONDS = 0.5
_QUOTED, _QUOTED_LINES = 200, 3
_EXAMPLE = '{"cards": ["7H"]}'


class ProgramCopy:
    """One process of a program. It starts at the first request, and its worker's end takes its children along."""

    remembers_turns = False

    def __init__(self, entrant: Entrant) -> None:
        self._command = cast(ProgramCommand, entrant.policy.function)
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self.close)
        note_users_python()

    def new_bot(self, setup: Setup, entrant: Entrant) -> "_ProgramBot":
        return _ProgramBot(setup, self)

    def ask(self, request: str) -> tuple[int, bytes]:
        """Returns its move, and the line that had it."""
        process = self._process = self._process or self._start()
        try:
            _refuse_more(self._receive(0) or b"")
            with contextlib.suppress(OSError):  # one that has stopped reading is found out by its not answering
                self._input.write(f"{request}\n".encode())
                self._input.flush()
            answer, _, rest = self._read_line(process).lstrip().partition(b"\n")
            move = _read_answer(answer)
            _refuse_more(rest)
        except MoveFailure:
            self.close(patience=0)
            raise
        return move, answer

    def close(self, patience: float = _LEAVING_SECONDS) -> None:
        """Closes its input, and kills it if it doesn't leave."""
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                self._input.close()
                process.wait(patience)
            process.kill()
            process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        (program, *arguments), folder = self._command.words, self._command.folder
        try:
            # A cluster's worker may have no such folder, and Windows finds `npm.cmd` only by its whole name.
            process = subprocess.Popen(
                [shutil.which(program) or program, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder if Path(folder).is_dir() else None,
            )
        except OSError as error:
            raise MoveFailure(Status.DOESNT_LOAD, "could not be started", f"{error.strerror or error}.") from None
        self._input, output, errors = cast(tuple[IO[bytes], ...], (process.stdin, process.stdout, process.stderr))
        self._output, self._echo = queue.Queue[bytes](maxsize=4), Echo(errors)
        threading.Thread(target=_pump, args=(output, self._output), daemon=True).start()
        return process

    def _receive(self, seconds: float) -> bytes | None:
        """Returns what it writes within that time: None for nothing, and no bytes if its output has closed."""
        with contextlib.suppress(queue.Empty):
            return self._output.get(timeout=seconds)
        return None

    def _read_line(self, process: subprocess.Popen[bytes]) -> bytes:
        said, waited, timeout = b"", 0.0, move_timeout()
        while b"\n" not in said.lstrip()[:MAX_ANSWER_BYTES]:
            if len(said) >= MAX_ANSWER_BYTES:
                limit = f"An answer is one line of at most {MAX_ANSWER_BYTES:,} bytes."
                raise MoveFailure(Status.ILLEGAL, "flooded its output", f"{limit} {_said(said)}")
            if waited >= timeout:
                raise too_slow(timeout, f"{_said(said)} Does it end each answer with a newline, and flush it?")
            started, has_left = time.monotonic(), process.poll() is not None
            more = self._receive(min(_POLL_SECONDS, timeout - waited))
            waited += min(time.monotonic() - started, 2 * _POLL_SECONDS)  # or this process was asleep
            if more == b"" or (has_left and not more):  # its own children may hold the pipe open
                raise self._exit_failure(process, said)
            said += more or b""
        return said

    def _exit_failure(self, process: subprocess.Popen[bytes], said: bytes) -> MoveFailure:
        try:
            action = describe_exit(process.wait(_LEAVING_SECONDS))
        except subprocess.TimeoutExpired:
            action = "closed its output"
        self._echo.join(_LEAVING_SECONDS)
        last_words = self._echo.tail.strip().splitlines()[-_QUOTED_LINES:]
        sentences = [_said(said)] if said or not last_words else []
        if last_words:
            sentences.append(f"Its stderr ended with: {' / '.join(map(str.strip, last_words))}")
        return MoveFailure(Status.CRASHED, action, " ".join(sentences))


class _ProgramBot:
    """One seat of one game, which keeps the deal so far for its program's requests."""

    is_listening = True

    def __init__(self, setup: Setup, program: ProgramCopy) -> None:
        self._setup, self._program, self._request, self._answer = setup, program, "", b""
        self.end_deal()

    def observe(self, seat: int, move: int, ends_trick: bool) -> None:
        if self._setup.game.is_public(move):
            self._moves.append(_written_move(seat, move))
        if ends_trick:
            self._trick_ends.append(len(self._moves))

    def end_deal(self) -> None:
        self._moves: list[str] = []
        self._trick_ends: list[int] = []

    def choose(self, view: BaseView, rng: Rng) -> int:
        game = self._setup.game
        fields = game.notation.write_view(view) | {"rules": self._setup.rules}
        tricks = {"trick_ends": self._trick_ends} if game.is_trick_over else {}
        request = {"format": FORMAT, "game": game.name, "view": fields, "seed": rng.below(_SEEDS), **tricks}
        # The moves are spliced in as text, since encoding them all again for each request is slow.
        self._request = f'{json.dumps(request)[:-1]}, "moves": [{", ".join(self._moves)}]}}'
        try:
            move, self._answer = self._program.ask(self._request)
        except MoveFailure as failure:
            raise MoveFailure(failure.status, failure.action, failure.detail, f"It was sent: {self._request}") from None
        return move

    @property
    def evidence(self) -> str:
        return f"{_said(self._answer)}\nIt was sent: {self._request}"


@functools.lru_cache(maxsize=4096)
def _written_move(seat: int, move: int) -> str:
    return json.dumps({"seat": seat, "cards": cards.names(move)})


def _pump(pipe: IO[bytes], received: queue.Queue[bytes]) -> None:
    """Reads in a thread, since Windows can't wait for a pipe with a time limit."""
    with pipe:
        while content := os.read(pipe.fileno(), PIPE_BYTES):
            received.put(content)
    received.put(b"")


def _refuse_more(rest: bytes) -> None:
    if rest.strip():
        advice = "It must answer each request with one line, and write anything else to stderr."
        raise MoveFailure(Status.ILLEGAL, "flooded its output", f"{advice} After its answer, {_said(rest, 'it')}")


class _Answer(msgspec.Struct):
    cards: list[str]


def _read_answer(line: bytes) -> int:
    try:
        answer = msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=_Answer)
        return cards.read(list(map(cards.parse_card, answer.cards)), "Its move")
    except InputError as error:
        advice = str(error)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        advice = f"An answer looks like {_EXAMPLE}, and anything else belongs on stderr."
    raise MoveFailure(Status.ILLEGAL, "answered nonsense", f"{_said(line)} {advice}")


def _said(said: bytes, subject: str = "It") -> str:
    """Returns a sentence that quotes the start of a program's output."""
    text = said.strip()[: _QUOTED + 1].decode(errors="replace")
    if not text:
        return f"{subject} said nothing{' but blank lines' if said else ''}."
    return f"{subject} said {text[:_QUOTED]!r}{' and more' if len(text) > _QUOTED else ''}."
