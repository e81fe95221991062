"""Findings as JSON and CSV, for programs. Rates stay fractions."""

import csv
import enum
import functools
import io
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from simcards.report.findings import Findings
from simcards.report.rows import Cell, Cells
from simcards.text import one_line

if TYPE_CHECKING:
    from numpy.typing import NDArray

JSON_FORMAT = 1
_FOUR_DIGITS = 10_000
_FORMULA_STARTS = ("=", "+", "-", "@")


class Format(enum.StrEnum):
    """The ways in which a result can be printed."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def as_json(findings: Findings) -> str:
    """Returns the one line that `--format json` prints."""
    run = {"format": JSON_FORMAT, "study": findings.study, "seed": findings.seed, "games": findings.games}
    words = {
        "partial": findings.partial,
        "warnings": findings.warnings,
        "lead": findings.lead,
        "answer": findings.answer,
        "method": findings.method,
        "command": findings.command,
    }
    return json.dumps({**run, **words, "tables": findings.tables.cells()}, allow_nan=False) + "\n"


def as_csv(rows: Sequence[Cells], header: bool = True) -> str:
    """Returns the rows as CSV, with every column that any of them has."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}), lineterminator="\n")
    if header and rows:
        writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Returns a cell that a spreadsheet neither runs as a formula nor takes for two rows."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


class Coded(NamedTuple):
    """A column with few different values."""

    codes: "NDArray[Any]"
    values: Sequence[Cell]


def csv_lines(columns: Sequence["NDArray[Any] | Coded"]) -> bytes:
    """Returns columns of flags, of numbers from 0 up, or of coded values as lines of CSV.

    pandas would take thirty times as long over them as the games do. Here each cell is looked up as bytes that are
    padded with zeros, and the padding is dropped at the end.
    """
    import numpy as np

    pieces = []
    for place, column in enumerate(columns, 1):
        end = "\n" if place == len(columns) else ","
        if not isinstance(column, Coded) and column.dtype == bool:
            column = Coded(column.view(np.int8), [False, True])
        if isinstance(column, Coded):
            seen = np.bincount(column.codes, minlength=len(column.values))
            texts = (as_csv([{"": value}], header=False)[:-1] + end for value in column.values)
            cells = [text * bool(count) for text, count in zip(texts, seen, strict=True)]  # the unseen would widen them
            pieces.append(np.array([cell.encode(errors="replace") for cell in cells])[column.codes])
        else:
            pieces += _digits(column, end)
    padded = np.hstack([piece.view(np.uint8).reshape(len(piece), -1) for piece in pieces])
    return bytes(padded[padded != 0])


def _digits(numbers: "NDArray[Any]", end: str) -> list["NDArray[Any]"]:
    """Returns the numbers' digits, four at a time."""
    import numpy as np

    if (largest := int(numbers.max())) < _FOUR_DIGITS:
        return [np.array([f"{each}{end}" for each in range(largest + 1)], "S")[numbers]]
    pieces: list[NDArray[Any]] = []
    rest = numbers
    while largest:
        rest, last = np.divmod(rest, _FOUR_DIGITS)
        pieces.append(_fours("" if pieces else end)[last + _FOUR_DIGITS * (rest > 0)])
        largest //= _FOUR_DIGITS
    return pieces[::-1]


@functools.cache
def _fours(end: str) -> "NDArray[Any]":
    """Returns each group of digits as it leads a number, and then as it follows another. Only the last has an end."""
    import numpy as np

    leading = [f"{each}{end}" if each or end else "" for each in range(_FOUR_DIGITS)]
    return np.array([*leading, *(f"{each:04}{end}" for each in range(_FOUR_DIGITS))], "S")
