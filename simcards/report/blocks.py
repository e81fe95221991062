"""The pieces that a report is made of. The terminal, Markdown and the page each lay them out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from simcards.report.plots import Chart

FLAG = "*"  # beside a figure that rests on many games with an unusual ending

_FIGURES = re.compile(r"[-+]?\d([-+\d.,%±*? ]| to | against )*")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Fold:
    """The start of what a page shows only on request. That goes on to its end."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["text", "lead", "advice", "small"] = "text"


@dataclass(frozen=True)
class CommandBlock:
    """Command lines that the reader can copy."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A warning, whose lines stay as they are."""

    text: str


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are already written as people read them."""

    title: str
    headings: Sequence[str]
    cells: Sequence[Sequence[str]]
    note: str = ""  # what the marks in its cells mean

    @property
    def is_number(self) -> list[bool]:
        """For each column, whether most of its cells are figures."""
        columns = [[row[index] for row in self.cells if row[index]] for index in range(len(self.headings))]
        return [2 * sum(bool(_FIGURES.fullmatch(cell)) for cell in column) > len(column) for column in columns]


@dataclass(frozen=True)
class Glossary:
    """Terms, each with its meaning."""

    title: str
    meanings: Mapping[str, str]


@dataclass(frozen=True)
class Viewer:
    """Deals that a page lets the reader step through. They are as `viewer.js` takes them."""

    deals: Sequence[Mapping[str, object]]


Block = Viewer | Glossary | Fold | Heading | Paragraph | CommandBlock | Caution | TextTable | Chart
