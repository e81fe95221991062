"""Millions of rows as CSV, from columns of numbers."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.report.exports import as_csv
from simcards.report.rows import Cell

_FOUR_DIGITS = 10_000


class Coded(NamedTuple):
    """A column with few different values."""

    codes: NDArray[Any]
    values: Sequence[Cell]


def csv_lines(columns: Sequence[NDArray[Any] | Coded]) -> bytes:
    """Returns columns of flags, of numbers from 0 up, or of coded values as lines of CSV.

    pandas would take thirty times as long over them as the games do. Here each cell is looked up as bytes that are
    padded with zeros, and the padding is dropped at the end.
    """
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


def _digits(numbers: NDArray[Any], end: str) -> list[NDArray[Any]]:
    """Returns the numbers' digits, four at a time."""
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
def _fours(end: str) -> NDArray[Any]:
    """Returns each group of digits as it leads a number, and then as it follows another. Only the last has an end."""
    leading = [f"{each}{end}" if each or end else "" for each in range(_FOUR_DIGITS)]
    return np.array([*leading, *(f"{each:04}{end}" for each in range(_FOUR_DIGITS))], "S")
