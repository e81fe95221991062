"""What a study found. Reports are drawn from this alone, and a saved run stores it whole."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from simcards.report.blocks import Block, Caution, Fold, Glossary, Heading, Paragraph
from simcards.report.plots import Chart
from simcards.report.rows import CountedRow, SetupRow, Tables
from simcards.report.wording import basis, policy_name
from simcards.text import plural

PARTIAL_NOTE = "PARTIAL RESULTS: the run was interrupted. The same command with --resume finishes it."
_PAR = (
    "Not a player, but the mean result at a table: what each would get if all were equally good. Where one of four "
    "loses, that is 25 games lost in 100, or a win rate of 75%."
)


@dataclass(frozen=True)
class Findings:
    """A study's tables and the words that go with them."""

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
    players: dict[str, str] = field(default_factory=dict)  # what each policy is, by its label

    @property
    def answer(self) -> str:
        """The whole answer in words, without tables or charts."""
        prose = [row.prose for kind in self.tables for row in self.tables[kind]]
        return "\n\n".join(filter(None, [self.lead, *self.details, *prose, *self.caveats]))

    @property
    def has_failure(self) -> bool:
        return any(row.is_failure for kind in self.tables for row in self.tables[kind])

    @property
    def charts(self) -> dict[str, Chart]:
        """The charts that a report shows, by name, with the main one first."""
        return {block.name: block for block in self.outline if isinstance(block, Chart)}

    @property
    def all_charts(self) -> dict[str, Chart]:
        """The shown charts, followed by those that are drawn only when they are asked for by name."""
        return self.charts | {block.name: block for block in self._blocks if isinstance(block, Chart)}

    @functools.cached_property
    def _blocks(self) -> list[Block]:
        tables = self.tables
        kinds = sorted((kind for kind in tables if tables[kind]), key=lambda kind: not kind.is_shown_first)
        return [block for kind in kinds for block in kind.show(tables[kind], tables)]

    @functools.cached_property
    def outline(self) -> list[Block]:
        """The blocks that a reader sees, in order. The main chart comes just after the lead."""
        shown = [block for block in self._blocks if not isinstance(block, Chart) or block.is_worth_showing]
        opening = takewhile(lambda block: not isinstance(block, Heading), shown)
        main = [block for block in opening if isinstance(block, Chart)][:1]
        rest = [block for block in shown if block not in main]
        return [
            *self._opening(),
            *main,
            *self._briefs,
            *map(Paragraph, self.details),
            *([Fold("The details")] if self._briefs else []),
            *self._glossary(),
            *rest,
            *self._closing(),
        ]

    @property
    def in_short(self) -> list[Block]:
        """The blocks before the fold, or none if no table can be put briefly."""
        return list(takewhile(lambda block: not isinstance(block, Fold), self.outline)) if self._briefs else []

    @functools.cached_property
    def _briefs(self) -> list[Block]:
        tables = self.tables
        return [block for kind in tables if tables[kind] for block in kind.brief(tables[kind], tables)]

    def _opening(self) -> Iterator[Block]:
        yield from map(Caution, self.warnings)
        if self.partial:
            yield Paragraph(PARTIAL_NOTE)
        if self.lead:
            yield Paragraph(self.lead, "lead")

    def _glossary(self) -> Iterator[Block]:
        if self.players:
            meanings = {policy_name(label): meaning for label, meaning in self.players.items()}
            yield Glossary("Who played", meanings | {"par": _PAR})

    def _closing(self) -> Iterator[Block]:
        if self.caveats:
            yield Heading("Cautions")
            yield from map(Paragraph, self.caveats)
        played = [kind for kind in self.tables if issubclass(kind, SetupRow) and self.tables[kind]]
        rates = [kind for kind in played if not (issubclass(kind, CountedRow) and kind.is_a_sum)]
        if self.command and rates:
            main = basis(self.tables[rates[0]])
            games = ", ".join(filter(None, [main.games, f"{plural(self.games, 'game')} played in all"]))
            yield Paragraph(" ".join([f"{main.setting}. {games}. Seed {self.seed}.", *self.method]), "small")
