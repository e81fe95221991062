"""What a study found. Reports are drawn from this alone, and a saved run stores it whole."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from simcards.results.blocks import Block, Caution, Heading, Paragraph
from simcards.results.charts import Chart
from simcards.results.rows import Played, Sampled, Tables
from simcards.results.wording import basis
from simcards.text import plural

PARTIAL_NOTE = "PARTIAL RESULTS: the run was interrupted. The same command finishes it."


@dataclass(frozen=True)
class Findings:
    study: str
    title: str
    seed: int
    games: int
    command: str
    tables: Tables
    claim: str = ""
    lead: str = ""
    details: list[str] = field(default_factory=list)  # shown under the lead
    caveats: list[str] = field(default_factory=list)  # shown after the tables
    method: list[str] = field(default_factory=list)
    rules: dict[str, list[str]] = field(default_factory=dict)  # in words, under a heading for each setup
    partial: bool = False
    warnings: list[str] = field(default_factory=list)  # reasons to doubt the numbers

    @property
    def answer(self) -> str:
        prose = [row.prose for kind in self.tables for row in self.tables[kind]]
        return "\n\n".join(filter(None, [self.lead, *self.details, *prose, *self.caveats]))

    @property
    def charts(self) -> dict[str, Chart]:
        """The main one first."""
        return {block.name: block for block in self.outline if isinstance(block, Chart)}

    @property
    def key_charts(self) -> list[str]:
        """The main one, or the first few where the findings are in sections."""
        return list(self.charts)[: 3 if any(isinstance(block, Heading) for block in self.outline) else 1]

    @functools.cached_property
    def outline(self) -> list[Block]:
        """What a reader sees, in order. Charts that belong under no heading come just after the lead."""
        tables = self.tables
        kinds = sorted((kind for kind in tables if tables[kind]), key=lambda kind: not kind.is_shown_first)
        shown = [block for kind in kinds for block in kind.show(tables[kind], tables)]
        opening = list(takewhile(lambda block: not isinstance(block, Heading), shown))
        return [
            *map(Caution, self.warnings),
            *([Paragraph(PARTIAL_NOTE)] if self.partial else []),
            *([Paragraph(self.lead, "lead")] if self.lead else []),
            *(block for block in opening if isinstance(block, Chart)),
            *map(Paragraph, self.details),
            *(block for block in opening if not isinstance(block, Chart)),
            *shown[len(opening) :],
            *self._closing(),
        ]

    def _closing(self) -> Iterator[Block]:
        if self.caveats:
            yield Heading("Where the answer changes")
            yield from map(Paragraph, self.caveats)
        played = [kind for kind in self.tables if issubclass(kind, Played) and self.tables[kind]]
        rates = [kind for kind in played if not (issubclass(kind, Sampled) and kind.is_a_sum)]
        if self.command and rates:
            setting, each, _ = basis(self.tables[rates[0]])
            games = ", ".join(filter(None, [each, f"{plural(self.games, 'game')} played in all"]))
            yield Paragraph(" ".join([f"{setting}. {games}. Seed {self.seed}.", *self.method]), "small")
