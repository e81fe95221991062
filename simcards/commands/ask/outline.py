"""Lays a question's answer out: one chart, a small table, the reasons and the rule, and then each section's details."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self, cast

from simcards.commands.ask.grid import Grid
from simcards.commands.ask.kinds import KINDS
from simcards.commands.ask.kinds.section import EffectSection, Section
from simcards.commands.ask.kinds.theory import AdviceSection, reasons_table
from simcards.commands.ask.rows import Reason, SectionEffect, SectionText, effects_of
from simcards.report.blocks import Block, Heading, Paragraph
from simcards.report.plots import Chart
from simcards.report.rows import Tables, by_size, distinct, sizes_default_first, varies
from simcards.report.wording import GAINED, capitalised
from simcards.text import listed


class ShownSection(SectionText):
    """A section's words, which show all its other rows too."""

    @classmethod
    def of(cls, section: Section, tables: Tables) -> Self:
        """Returns the words for a section that has rows in these tables."""
        rows = section.rows(tables)
        return cls(
            game=section.game.name,
            players=",".join(map(str, by_size(rows))),
            rules="; ".join(distinct(row.rules for row in rows)),
            section=section.title,
            kind=section.kind,
            headline=section.headline,
            about=section.description,
            subject=section.subject,
            axis=section.axis,
            summary=section.summary(tables),
            finding=section.finding(tables),
            who=section.who(tables),
            otherwise=section.otherwise,
        )

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        details = [block for number, text in enumerate(rows, 1) for block in _details(number, text, tables)]
        charts = [block for block in details if isinstance(block, Chart)]
        main, *others = [*_main_charts(rows, tables), *charts] if _main_effects(rows, tables) else charts
        yield main
        yield from (block for block in details if not isinstance(block, Chart))
        yield from (replace(chart, is_optional=True) for chart in others)
        if names := [chart.name for chart in others if chart.plot != main.plot]:
            yield Paragraph(f"More charts, for simcards plot --chart: {listed(names)}.", "small")

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first = _headline(rows)[0]
        if main := _main_effects(rows, tables):
            instead = f", instead of {first.otherwise}" * bool(first.otherwise)
            choice = "" if varies(row.topic for row in main) else f" by {main[0].topic}{instead}"
            yield Grid(main).gains(f"{capitalised(GAINED)}{choice}")
        else:
            yield from list(KINDS[first.kind].brief(first, tables)) or [Paragraph("--details shows what was measured.")]
        if reasons := [row for row in tables[Reason] if row.section == first.section]:
            yield reasons_table(first, reasons)
        yield from (Paragraph(text.finding, "advice") for text in rows if text.kind == AdviceSection.kind)


def _details(number: int, text: SectionText, tables: Tables) -> Iterator[Block]:
    slug = re.sub(r"[^a-z0-9]+", "-", text.section.lower())[:40].strip("-")
    yield Heading(text.section)
    yield from (Paragraph(each) for each in (text.about, text.finding * (text.kind != AdviceSection.kind)) if each)
    yield from KINDS[text.kind].show(text, f"{number}-{slug or 'section'}", tables)


def _headline(sections: Sequence[SectionText]) -> Sequence[SectionText]:
    return [each for each in sections if each.headline] or sections


def _main_effects(sections: Sequence[SectionText], tables: Tables) -> list[SectionEffect]:
    """Returns what the lead rests on, if the first section is of a kind with verdicts."""
    headline = _headline(sections)
    with_verdicts = [each for each in headline if issubclass(KINDS[each.kind], EffectSection)]
    return [row for each in with_verdicts for row in effects_of(each.section, tables) if headline[0] in with_verdicts]


def _main_charts(sections: Sequence[SectionText], tables: Tables) -> Iterator[Chart]:
    """Yields the gains and, at one table size, two bars for each player. Those go first if there is no other size."""
    first, rows = _headline(sections)[0], _main_effects(sections, tables)
    grid, usual = Grid(rows), Grid(sizes_default_first(rows)[0])
    otherwise = "" if varies(row.topic for row in rows) else first.otherwise
    if not (usual.is_one_table and cast(type[EffectSection], KINDS[first.kind]).has_results):
        yield grid.chart("effects", otherwise)
    elif grid.is_one_table:
        yield from (grid.two_bars("effects", otherwise), grid.chart("gains", otherwise))
    else:
        yield from (grid.chart("effects", otherwise), usual.two_bars("bars", otherwise))
