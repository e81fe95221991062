"""A sheet as plain text that fits a width."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from simcards.report.blocks import FLAG, FLAG_NOTE, TextTable
from simcards.text import one_line

_LEAST_COLUMN = 12  # to which text is wrapped, before a table is cut into parts


def wrapped(text: str, width: int) -> str:
    """Later lines keep the first one's indent."""
    indent = " " * min(len(text) - len(text.lstrip(" ")), width // 2)
    return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)


def text_sheet(sheet: TextTable, width: int) -> str:
    """Text is wrapped to fit. If that is not enough, the columns come in parts, each with those that name a row."""
    columns = [
        _Column(*each) for each in zip(sheet.is_number, sheet.headings, zip(*sheet.cells, strict=True), strict=True)
    ]
    keys = columns[: sheet.keys] if _least(columns[: sheet.keys]) < width * 2 / 3 else []
    parts = [list(keys)]
    for column in columns[len(keys) :]:
        if len(parts[-1]) > len(keys) and _least([*parts[-1], column]) > width:
            parts.append(list(keys))
        parts[-1].append(column)
    body = "\n\n".join(_laid_out(part, width) for part in parts)
    return "\n".join(
        filter(None, [wrapped(sheet.title, width), body, wrapped(FLAG_NOTE, width) if sheet.is_flagged else ""])
    )


class _Column:
    def __init__(self, is_number: bool, heading: str, cells: Sequence[str]) -> None:
        self.is_number, self.heading, self.cells = is_number, one_line(heading), list(map(one_line, cells))
        if is_number and any(cell.endswith(FLAG) for cell in self.cells):  # digits stay in line
            self.cells = [cell if cell.endswith(FLAG) else f"{cell} " for cell in self.cells]
        self.widest = max(map(len, [self.heading, *self.cells, " "]))
        whole = [*self.heading.split(), *(self.cells if is_number else " ".join(self.cells).split()), " "]
        longest = max(map(len, whole))
        self.least = min(self.widest, max(longest if is_number else _LEAST_COLUMN, min(longest, 2 * _LEAST_COLUMN)))

    def lines(self, text: str, width: int) -> list[str]:
        lines = [text] if len(text) <= width else wrapped(text, width).split("\n")
        return [line.rjust(width) if self.is_number else line.ljust(width) for line in lines]


def _least(columns: Sequence[_Column]) -> int:
    return sum(column.least + 2 for column in columns) - 2


def _laid_out(columns: Sequence[_Column], width: int) -> str:
    widths = {column: column.widest for column in columns}
    for _ in range(min(sum(widths.values()) + 2 * len(columns) - 2 - width, sum(widths.values()) - len(columns))):
        widths[max(columns, key=lambda column: (widths[column] > column.least, widths[column]))] -= 1
    lines = []
    for row in zip(*([column.heading, "-" * widths[column], *column.cells] for column in columns), strict=True):
        cells = [column.lines(text, widths[column]) for column, text in zip(columns, row, strict=True)]
        for parts in zip_longest(*cells):
            lines.append(
                "  ".join(part or " " * size for part, size in zip(parts, widths.values(), strict=True)).rstrip()
            )
    return "\n".join(lines)
