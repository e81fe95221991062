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
    """Each JSON value with its line, or an InputError in place of one that can't be read. `-` is standard input."""
    found = False
    with decoded(sys.stdin.buffer) if str(path) == "-" else open_text(path, "record file") as file:
        for line, record in _objects(file, path):
            found = True
            yield line, record
    if not found:
        raise InputError(f"{path} holds no records. `simcards replay GAME POLICY --format json` writes some.")


def _objects(file: TextIO, path: Path) -> Iterator[tuple[int, object]]:
    text, line, indent = "", 1, 0
    while True:
        gap = _BETWEEN_RECORDS.match(text).end()  # type: ignore[union-attr]
        indent = gap - text.rfind("\n", 0, gap) - 1 if gap else indent
        text, line = text[gap:], line + text.count("\n", 0, gap)
        try:
            if is_json_too_deep(text):
                raise InputError(f"{path}, line {line}: this is nested too deeply. The limit is {MAX_NESTING} levels.")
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
            yield line, _unreadable(path, line, text, error)
        except InputError as error:
            yield line, error
        except ValueError:
            yield line, InputError(f"{path}, line {line}: this has too long a number.")
        else:
            yield line, record
            text, line = text[end:], line + text.count("\n", 0, end)
            continue
        text, skipped = _from_next_record(file, text, indent)
        line += skipped


def _from_next_record(file: TextIO, text: str, indent: int) -> tuple[str, int]:
    """Skips a broken record, up to the next line that opens an object as far left as it did. Counts the lines too."""
    opening, skipped = re.compile(rf"\n[ \t\ufeff]{{0,{indent}}}\{{"), 0
    while not (found := opening.search(text)):
        skipped += text.count("\n", 0, -1)
        if not (more := _read_lines(file, 0)):
            return "", skipped
        text = text[-1:] + more
    return text[found.start() :], skipped + text.count("\n", 0, found.start())


def _read_lines(file: TextIO, at_least: int) -> str:
    return file.read(at_least) + file.readline(MAX_RECORD_CHARACTERS)


def _unreadable(path: Path, line: int, text: str, error: json.JSONDecodeError) -> InputError:
    if len(text) > MAX_RECORD_CHARACTERS and "\n" not in text[error.pos :]:
        return InputError(f"{path}, line {line}: a record is over the limit of {MAX_RECORD_CHARACTERS:,} characters.")
    if not text[error.pos :].strip() or text[error.pos - 1 : error.pos + 1] == "\n{":
        return InputError(f"{path}, line {line}: the record is cut short: its JSON never closes.")
    where = f"{path}, line {line + error.lineno - 1}, column {error.colno}"
    return InputError(f"{where}: this is not valid JSON ({error.msg.removesuffix(' at').lower()}).")
