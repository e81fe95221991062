"""Plain text and tables that fit a width."""

import io
import re
import textwrap
from collections.abc import Sequence

from simcards.report.blocks import TextTable
from simcards.text import one_line

_LONGEST_WHOLE_WORD = 30  # a longer word may be broken to make a table fit
_WORD = re.compile(r"^ *\S+|\S+")  # an indent stays with its word
_GAP = 2
_RULE_UNDER_HEADINGS = "    \n    \n -  \n    \n    \n    \n    \n    \n"  # as a box of rich's


def wrapped(text: str, width: int) -> str:
    """Returns the text in lines of this width, all with the first one's indent."""
    indent = " " * min(len(text) - len(text.lstrip(" ")), width // 2)
    return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)


def table_as_text(table: TextTable, width: int) -> str:
    """Returns a table with its title and its note, in lines of this width. Nothing is cropped."""
    parts = [wrapped(table.title, width), _body(table, width), wrapped(table.note, width)]
    return "\n".join(filter(None, parts))


def _body(table: TextTable, width: int) -> str:
    if text := _with_words_whole(table, width):
        return text
    # Figures would be broken side by side, so each row becomes a list of headings and values.
    rows = (TextTable("", ["", ""], list(zip(table.headings, row, strict=True))) for row in table.cells)
    return "\n\n".join(_with_words_whole(row, width) or _rendered(row, width) for row in rows)


def _with_words_whole(table: TextTable, width: int) -> str | None:
    """Returns the table with its cells wrapped only between words, or None if it doesn't fit so."""
    columns = list(zip(table.headings, *table.cells, strict=True))
    room = width - _GAP * (len(columns) - 1)
    words = [[word for cell in column for word in _WORD.findall(cell)] for column in columns]
    word_widths = [min(_longest(own), _LONGEST_WHOLE_WORD) for own in words]
    # rich narrows the widest columns first, so it breaks no word while each may stay as wide as the longest word.
    if sum(min(_longest(column), max(word_widths)) for column in columns) <= room:
        return _rendered(table, width)
    return _rendered(table, width, word_widths) if sum(word_widths) <= room else None


def _longest(texts: Sequence[str]) -> int:
    return max(map(len, texts), default=1)


def _rendered(table: TextTable, width: int, column_widths: Sequence[int] = ()) -> str:
    # Every worker process imports this module, and none of them needs rich.
    from rich.box import Box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    box = Box(_RULE_UNDER_HEADINGS, ascii=True)
    layout = Table(box=box, show_header=any(table.headings), show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, (heading, is_number) in enumerate(zip(table.headings, table.is_number, strict=True)):
        layout.add_column(
            Text(one_line(heading)),  # as Text, nothing that a user wrote is read as markup
            justify="right" if is_number else "left",
            overflow="fold",
            width=column_widths[index] if column_widths else None,
        )
    for row in table.cells:
        layout.add_row(*(Text(one_line(cell)) for cell in row))
    console = Console(file=io.StringIO(), width=width, height=1, legacy_windows=False)
    lines = console.render_lines(layout, pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
