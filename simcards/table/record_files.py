"""Files of records: one a line, or spread over lines as a pretty-printer leaves them."""

import codecs
import contextlib
import ctypes
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from simcards.errors import InputError, RunError
from simcards.text import decoded, open_text

MAX_RECORD_CHARACTERS = 2_000_000
TOO_DEEP = "this is nested too deeply to be read."
_BETWEEN_RECORDS = re.compile(r"[\s\ufeff,\[\]]*")  # so that a JSON array, or files joined end to end, read too
_TOO_LONG = f"a record is over the limit of {MAX_RECORD_CHARACTERS:,} characters."
# A record's keys, but for those that something inside a record may have too.
_RECORD_KEYS = {
    "format",
    "game",
    "hands",
    "match_score",
    "moves",
    "number",
    "opener",
    "policies",
    "result",
    "rules",
    "seed",
}
_RECORD_START = re.compile(
    rf'\{{\s*"(?:{"|".join(sorted(_RECORD_KEYS))})"'  # a brace before such a key,
    r'|(?<=\n)\{\s*(?!"seat"|"cards")\S'  # or one that starts a line and no move
)
_LONGEST_START = 200
_CTRL_C_EVENT = 0
# Some programs write every number with a point, seats included.
_DECODER = json.JSONDecoder(parse_float=lambda text: int(number) if (number := float(text)).is_integer() else number)


def records_in(path: Path, keep_going: bool = False) -> Iterator[tuple[int, object]]:
    """Yields each JSON value of a file with its line. The path `-` is standard input.

    With `keep_going`, it yields an InputError in place of a value that can't be read, and goes on to the next record.
    """
    with decoded(sys.stdin.buffer) if str(path) == "-" else open_text(path, "record file") as file:
        reader = _Reader(file, path)
        if reader.is_at_end():
            raise InputError(f"{path} holds no records. `simcards replay GAME POLICY --format json` writes some.")
        while not reader.is_at_end():
            line = reader.line
            try:
                record = reader.read(only_records=keep_going)
            except InputError as error:
                if not keep_going:
                    raise
                record = InputError(f"{error}{reader.skip_broken()}")
            yield line, record


class _Reader:
    """A reader of one JSON value after another, which holds little more than one in memory."""

    def __init__(self, file: TextIO, path: Path) -> None:
        self._file, self._path = file, path
        self._text = ""  # read from the file, and not yet used
        self.line = 1  # where that text begins
        self._column = 0

    def is_at_end(self) -> bool:
        while True:
            self._advance(_BETWEEN_RECORDS.match(self._text).end())  # type: ignore[union-attr]
            if self._text or not self._read_more():
                return not self._text

    def read(self, only_records: bool) -> object:
        """Returns the next value. After an error, the reader stays where that value starts."""
        value, end = self._decode()
        if end > MAX_RECORD_CHARACTERS:
            raise self._error(_TOO_LONG)
        if only_records and not (isinstance(value, dict) and value.keys() & _RECORD_KEYS):
            raise self._error("this is not the start of a record.")
        self._advance(end)
        return value

    def skip_broken(self) -> str:
        """Goes on to the next record, and returns a sentence on how far that is, unless it is on the next line."""
        first = self.line
        self._advance(1)
        while not (found := _RECORD_START.search(self._text)):
            self._advance(max(0, len(self._text) - _LONGEST_START))
            if not self._read_more():
                self._advance(len(self._text.rstrip()))
                self._text = ""
                return f" No record starts after it, up to the end at line {self.line}." if self.line > first else ""
        self._advance(found.start())
        place = f"line {self.line}, column {self._column + 1}" if self.line == first else f"line {self.line}"
        return "" if self.line == first + 1 else f" The next record found is at {place}."

    def _decode(self) -> tuple[object, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text)
            except json.JSONDecodeError as error:
                # More text can mend an error only in the last line.
                is_unfinished = "\n" not in self._text[error.pos :]
                if is_unfinished and len(self._text) > MAX_RECORD_CHARACTERS:
                    raise self._error(_TOO_LONG) from None
                if not (is_unfinished and self._read_more()):
                    raise self._unreadable(error) from None
            except ValueError:
                raise self._error("this has too long a number.") from None
            except RecursionError:
                raise self._error(TOO_DEEP) from None

    def _read_more(self) -> bool:
        """Returns whether the file had more text. It doubles what is held, which keeps the work linear."""
        more = self._file.read(len(self._text)) + self._file.readline(MAX_RECORD_CHARACTERS)
        self._text += more
        return bool(more)

    def _advance(self, characters: int) -> None:
        passed, self._text = self._text[:characters], self._text[characters:]
        self.line += passed.count("\n")
        self._column = len(passed.rpartition("\n")[2]) + (0 if "\n" in passed else self._column)

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._path}, line {self.line}: {cause}")

    def _unreadable(self, error: json.JSONDecodeError) -> InputError:
        is_at_end = not self._text[error.pos :].strip()
        is_at_next_record = self._text[error.pos - 1 : error.pos + 1] == "\n{"
        if is_at_end or is_at_next_record:
            return self._error("the record is cut short: its JSON never closes.")
        column = error.colno + (self._column if error.lineno == 1 else 0)
        where = f"{self._path}, line {self.line + error.lineno - 1}, column {column}"
        return InputError(f"{where}: this is not valid JSON ({error.msg.removesuffix(' at').lower()}).")


class RecordFile:
    """A file to add records to, one a line. One with anything else in it is refused at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab+") as file:
                file.seek(0)
                start = file.read(_LONGEST_START).removeprefix(codecs.BOM_UTF8).strip()
        except OSError as error:
            raise InputError(f"{path} can't be written: {error.strerror}. Choose another file for --save.") from None
        if start and not _begins_with_a_record(path):
            raise InputError(f"{path} holds something other than game records. Choose another file for --save.")
        if start and (b"\0" in start or not start.startswith(b"{")):
            raise InputError(
                f"{path} is a JSON array or not UTF-8, so a line would spoil it. Choose another for --save."
            )

    def add(self, records: Iterable[object]) -> None:
        """Adds all of them or none. If it can't, the error has them, so that the game isn't lost."""
        lines = "\n".join(map(json.dumps, records))
        try:
            self._append(f"{lines}\n".encode())
        except OSError as error:
            raise RunError(
                f"the game could not be added to {self.path}: {error.strerror}. Here is its record:\n{lines}"
            ) from None

    def _append(self, lines: bytes) -> None:
        with self.path.open("ab+", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            rest = lines if file.read() in (b"", b"\n") else b"\n" + lines
            try:
                while rest:  # the last bytes that fit are written without an error
                    rest = rest[file.write(rest) :]
            except BaseException:
                file.truncate(size)
                raise


def _begins_with_a_record(path: Path) -> bool:
    try:
        with open_text(path, "record file") as file:
            reader = _Reader(file, path)
            first = None if reader.is_at_end() else reader.read(only_records=True)
    except InputError:
        return False
    return isinstance(first, dict) and first.keys() >= {"game", "hands", "moves"}


@contextlib.contextmanager
def at_the_end(action: Callable[[], None]) -> Iterator[None]:
    """Runs the action once: as the block ends, or just before Windows ends the process for a closed console."""
    pending, lock = [action], threading.Lock()

    def run() -> None:
        with lock:  # the process must outlive a run that the other thread has begun
            if pending:
                pending.pop()()

    def on_console_event(event: int) -> bool:
        # Windows calls this in a thread of its own, and the main one may never return from reading the console.
        if event != _CTRL_C_EVENT:
            run()
        return False  # the event then takes its usual course

    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
            stack.callback(ctypes.windll.kernel32.SetConsoleCtrlHandler, handler, False)
        stack.callback(run)
        yield
