"""Streaming records out of a file: one a line, or spread over lines as a pretty-printer leaves them."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from simcards.errors import InputError
from simcards.nesting import MAX_NESTING, is_json_too_deep
from simcards.text import decoded, open_text

MAX_RECORD_CHARACTERS = 2_000_000
_BETWEEN_RECORDS = re.compile(r"[\s\ufeff,\[\]]*")  # so that a JSON array, or files joined end to end, read too
# Some programs write every number with a point, seats included.
_DECODER = json.JSONDecoder(parse_float=lambda text: int(number) if (number := float(text)).is_integer() else number)


def records_in(path: Path) -> Iterator[tuple[int, object]]:
    """Each JSON value with its line. `-` is standard input."""
    found = False
    with decoded(sys.stdin.buffer) if str(path) == "-" else open_text(path, "record file") as file:
        for line, record in _objects(file, path):
            found = True
            yield line, record
    if not found:
        raise InputError(f"{path} holds no records. `simcards replay GAME POLICY --format json` writes some.")


def _objects(file: TextIO, path: Path) -> Iterator[tuple[int, object]]:
    text, line = "", 1
    while True:
        gap = _BETWEEN_RECORDS.match(text).end()  # type: ignore[union-attr]
        text, line = text[gap:], line + text.count("\n", 0, gap)
        if is_json_too_deep(text):
            raise InputError(f"{path}, line {line}: this is nested too deeply. The limit is {MAX_NESTING} levels.")
        try:
            record, end = _DECODER.raw_decode(text)
        except json.JSONDecodeError as error:
            # More text can mend an error only in the last line. Doubling what is held keeps the work linear.
            unfinished = "\n" not in text[error.pos :]
            more = _read_lines(file, len(text)) if unfinished and len(text) <= MAX_RECORD_CHARACTERS else ""
            if more:
                text += more
                continue
            if not text:
                return
            raise _unreadable(path, line, text, error) from None
        except ValueError:
            raise InputError(f"{path}, line {line}: this has too long a number.") from None
        yield line, record
        text, line = text[end:], line + text.count("\n", 0, end)


def _read_lines(file: TextIO, at_least: int) -> str:
    return file.read(at_least) + file.readline(MAX_RECORD_CHARACTERS)


def _unreadable(path: Path, line: int, text: str, error: json.JSONDecodeError) -> InputError:
    if len(text) > MAX_RECORD_CHARACTERS and "\n" not in text[error.pos :]:
        return InputError(f"{path}, line {line}: a record is over the limit of {MAX_RECORD_CHARACTERS:,} characters.")
    if not text[error.pos :].strip() or text[error.pos - 1 : error.pos + 1] == "\n{":
        return InputError(f"{path}, line {line}: the record is cut short: its JSON never closes.")
    where = f"{path}, line {line + error.lineno - 1}, column {error.colno}"
    return InputError(f"{where}: this is not valid JSON ({error.msg.removesuffix(' at').lower()}).")
