"""Reads the text that people type and save, and writes text that is safe to show them."""

import io
import json
import locale
import logging
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, TextIO

from simcards.errors import InputError, brief

# Notices for the person waiting: the command line prints them on stderr.
notices = logging.getLogger("simcards")

MAX_SOURCE_CHARACTERS = 1_000_000
# Control characters but the newline, marks that turn text round, and what no XML file may hold.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def decoded(stream: BinaryIO) -> TextIO:
    """Returns a stream as text with any line ending, from UTF-8 or, as Windows shells save it, UTF-16.

    A byte of a legacy encoding becomes U+FFFD: harmless in a comment, and an error with a line number anywhere else.
    """
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    return io.TextIOWrapper(buffered, encoding=json.detect_encoding(buffered.peek()), errors="replace")


def read_path(given: str | os.PathLike[str]) -> Path:
    """Returns the path with a leading ~ expanded, or refuses what can't be a path."""
    try:
        path = Path(given).expanduser()
    except RuntimeError:
        raise InputError(f"the path {brief(str(given))} starts with the home of a user who isn't known here.") from None
    except TypeError:
        raise InputError(f"{brief(given)} is not a path.") from None
    if re.search(r"[\0\ud800-\udc7f\udd00-\udfff]", str(path)):
        raise InputError(f"the path {brief(str(given))} has a character that no file's name can have.")
    return path


def open_text(path: Path, kind: str) -> TextIO:
    """Opens a user's file as text. An error calls it by its `kind`, such as "record file"."""
    try:
        return decoded(read_path(path).open("rb"))
    except FileNotFoundError:
        raise InputError(f"the {kind} {path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"the {kind} {path} can't be read: {error.strerror}.") from None


def read_source(path: Path, kind: str) -> str:
    """Returns the whole of a small file that a person wrote."""
    with open_text(path, kind) as file:
        source = file.read(MAX_SOURCE_CHARACTERS + 1)
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise InputError(f"the {kind} {path} is over the limit of {MAX_SOURCE_CHARACTERS:,} characters.")
    return source


def printable(text: str) -> str:
    """Returns the text without the characters that could drive a terminal or break a file."""
    return _UNPRINTABLE.sub("?", text.replace("\t", " "))


def can_show_symbols(stream: TextIO) -> bool:
    """Returns whether the stream can show suits and other symbols beyond ASCII."""
    encodings = [stream.encoding or "ascii", *([locale.getencoding()] if sys.platform != "win32" else [])]
    return all(encoding.lower().replace("-", "").startswith("utf") for encoding in encodings)


def encodable(text: str, stream: TextIO) -> str:
    """Returns the text with an escape for each character that the stream can't write."""
    encoding = stream.encoding or "ascii"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def one_line(text: str) -> str:
    """Returns the text printable and without line breaks."""
    return printable(re.sub(r"[\r\n]+", " ", text))


def spell(value: object) -> str:
    """Returns a value as it is typed on the command line."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """Returns words such as "a, b and c"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def plural(number: int, noun: str) -> str:
    """Returns words such as "1 game" or "2,000 matches"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith('ch') else 's'}"
