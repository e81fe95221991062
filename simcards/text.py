"""Reading what people type and save, and the small change of writing to them."""

import codecs
import io
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, TextIO

from simcards.errors import InputError

# Notices for the person waiting: the command line prints them on stderr.
notices = logging.getLogger("simcards")

MAX_SOURCE_CHARACTERS = 1_000_000


def decoded(stream: BinaryIO) -> TextIO:
    """Text with any line ending, in UTF-8 or, as Windows shells save it, UTF-16.

    A byte of a legacy encoding becomes U+FFFD: harmless in a comment, and an error with a line number anywhere else.
    """
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    wide = buffered.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return io.TextIOWrapper(buffered, encoding="utf-16" if wide else "utf-8-sig", errors="replace")


def open_text(path: Path, kind: str) -> TextIO:
    try:
        return decoded(path.expanduser().open("rb"))
    except FileNotFoundError:
        raise InputError(f"the {kind} {path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"the {kind} {path} can't be read: {error.strerror}.") from None


def read_source(path: Path, kind: str) -> str:
    """The whole of a small file that a person wrote."""
    with open_text(path, kind) as file:
        source = file.read(MAX_SOURCE_CHARACTERS + 1)
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise InputError(f"the {kind} {path} is over the limit of {MAX_SOURCE_CHARACTERS:,} characters.")
    return source


def spell(value: object) -> str:
    """A value as it is typed on the command line."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"
