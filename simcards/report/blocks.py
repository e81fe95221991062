"""The pieces that a report is made of. The terminal, Markdown and the page each lay them out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from simcards.report.plots import Chart

FLAGGED_STALEMATE_RATE = 0.02
FLAG = "*"
FLAG_NOTE = f"{FLAG} Over {FLAGGED_STALEMATE_RATE:.0%} of the games behind this number were stalemates."

_FIGURES = re.compile(r"[-+]?\d([-+\d.,%±* ]| to )*(won|lost)?")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["text", "lead", "small"] = "text"


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Caution:
    """A warning, whose lines stay as they are."""

    text: str


@dataclass(frozen=True)
class TextTable:
    """A table for people."""

    title: str
    headings: Sequence[str]
    cells: Sequence[Sequence[str]]
    is_flagged: bool = False
    keys: int = 1  # how many of the first columns name a row

    @property
    def is_number(self) -> list[bool]:
        """By column: whether most of its cells are figures."""
        columns = [list(filter(None, column)) for column in zip(*self.cells, strict=True)]
        return [2 * sum(bool(_FIGURES.fullmatch(cell)) for cell in column) > len(column) for column in columns]


@dataclass(frozen=True)
class Glossary:
    title: str
    meanings: Mapping[str, str]


Block = Glossary | Heading | Paragraph | Command | Caution | TextTable | Chart
