"""The line protocol: a program is sent one JSON object a line, and answers each with one line."""

import functools
import json
import shutil
import threading
import time
from pathlib import Path

from simcards import cards
from simcards.core.game import BaseView, Setup
from simcards.core.streams import Rng
from simcards.errors import InputError, RunError
from simcards.nesting import is_json_too_deep
from simcards.players.children import Child
from simcards.players.command import Command
from simcards.players.entrant import Entrant
from simcards.players.fouls import Foul, Status, too_slow

FORMAT = 1
MAX_ANSWER_BYTES = 65_536
_SEEDS = 1 << 53  # as many as a JavaScript number holds exactly
_LEAVING_SECONDS = 1
_LOOK_SECONDS = 0.5
_QUOTED = 200
_EXAMPLE = '{"cards": ["7H"]}'


class ProgramPlayer:
    remembers_turns = False

    def __init__(self, setup: Setup, entrant: Entrant, command: Command) -> None:
        self.entrant, self._setup = entrant, setup
        self._line = entrant.venue.kept(command, functools.partial(_Line, command, entrant.venue.move_timeout))

    def new_bot(self) -> "_ProgramBot":
        return _ProgramBot(self._setup, self._line)


class _ProgramBot:
    is_listening = True

    def __init__(self, setup: Setup, line: "_Line") -> None:
        self._setup, self._line, self._request, self._answer = setup, line, "", b""
        self._moves: list[str] = []

    def observe(self, seat: int, move: int) -> None:
        self._moves.append(_written_move(seat, move))

    def end_deal(self) -> None:
        self._moves = []

    def choose(self, view: BaseView, rng: Rng) -> int:
        game = self._setup.game
        fields = game.notation.write_view(view) | {"rules": self._setup.rules}
        request = json.dumps({"format": FORMAT, "game": game.name, "view": fields, "seed": rng.below(_SEEDS)})
        self._request = f'{request[:-1]}, "moves": [{", ".join(self._moves)}]}}'
        try:
            move, self._answer = self._line.ask(self._request)
        except Foul as foul:
            foul.evidence = f"It was sent: {self._request}"
            raise
        return move

    @property
    def evidence(self) -> str:
        return f"{_said(self._answer)}\nIt was sent: {self._request}"


@functools.lru_cache(maxsize=4096)
def _written_move(seat: int, move: int) -> str:
    return json.dumps({"seat": seat, "cards": cards.names(move)})


class _Line:
    """The connection to one program. That starts at the first request, and is ended when it fails or isn't needed."""

    def __init__(self, command: Command, timeout: float) -> None:
        self._command, self._timeout, self._lock = command, timeout, threading.Lock()
        self._child: Child | None = None
        self._is_closed = False

    def ask(self, request: str) -> tuple[int, bytes]:
        """Its move, and the line that had it."""
        with self._lock:
            child = self._child or self._start()
            try:
                if self._is_closed:
                    raise RunError("the run has ended.")
                return self._exchange(child, request)
            except BaseException:
                self._child = None
                child.end()
                child.output.close()
                raise

    def close(self) -> None:
        self._is_closed = True
        if child := self._child:  # which a thread that is still asking may take away
            child.end(0 if self._lock.locked() else _LEAVING_SECONDS)
            child.output.close()

    def _start(self) -> Child:
        (program, *arguments), folder = self._command.words, self._command.folder
        try:
            # A cluster's worker may have no such folder, and Windows finds `npm.cmd` only by its whole name.
            self._child = Child(
                [shutil.which(program) or program, *arguments], folder if Path(folder).is_dir() else None
            )
        except OSError as error:
            raise Foul(Status.DOESNT_LOAD, "could not be started", f"{error.strerror or error}.") from None
        return self._child

    def _exchange(self, child: Child, request: str) -> tuple[int, bytes]:
        _refuse_more(child.receive(0) or b"")
        child.send(f"{request}\n".encode())
        answer, _, rest = self._hear_a_line(child).lstrip().partition(b"\n")
        move = _read_answer(answer)
        _refuse_more(rest)
        return move, answer

    def _hear_a_line(self, child: Child) -> bytes:
        said, waited = b"", 0.0
        while b"\n" not in said.lstrip()[:MAX_ANSWER_BYTES]:
            if len(said) >= MAX_ANSWER_BYTES:
                limit = f"An answer is one line of at most {MAX_ANSWER_BYTES:,} bytes."
                raise Foul(Status.ILLEGAL, "flooded its output", f"{limit} {_said(said)}")
            if waited >= self._timeout:
                raise too_slow(self._timeout, f"{_said(said)} Does it end each answer with a newline, and flush it?")
            started, has_left = time.monotonic(), child.process.poll() is not None
            more = child.receive(min(_LOOK_SECONDS, self._timeout - waited))
            waited += min(time.monotonic() - started, 2 * _LOOK_SECONDS)  # or this process was asleep
            if more == b"" or (has_left and not more):  # its own children may hold the pipe open
                raise Foul(Status.CRASHED, child.end(_LEAVING_SECONDS), _said(said))
            said += more or b""
        return said


def _refuse_more(rest: bytes) -> None:
    if rest.strip():
        advice = "It must answer each request with one line, and write anything else to stderr."
        raise Foul(Status.ILLEGAL, "flooded its output", f"{advice} After its answer, {_said(rest, 'it')}")


def _read_answer(line: bytes) -> int:
    try:
        text = line.decode("utf-8-sig")
        answer = None if is_json_too_deep(text) else json.loads(text)
    except ValueError:
        answer = None
    names = answer.get("cards") if isinstance(answer, dict) else None
    try:
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise InputError(f"An answer looks like {_EXAMPLE}, and anything else belongs on stderr.")
        return cards.read(list(map(cards.parse_card, names)), "Its move")
    except InputError as error:
        raise Foul(Status.ILLEGAL, "answered nonsense", f"{_said(line)} {error}") from None


def _said(said: bytes, subject: str = "It") -> str:
    text = said.strip()[: _QUOTED + 1].decode(errors="replace")
    if not text:
        return f"{subject} said nothing{' but blank lines' if said else ''}."
    return f"{subject} said {text[:_QUOTED]!r}{' and more' if len(text) > _QUOTED else ''}."
