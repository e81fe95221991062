"""Lays a question's answer out: the main chart and table, and then each section under its heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self, cast

from simcards.commands.ask.kinds import KINDS
from simcards.commands.ask.kinds.section import EffectSection, Section, gain_cells
from simcards.commands.ask.rows import SectionEffect, SectionText, effects_of, first_of_each_size
from simcards.commands.effects import DOTS, effect_dot, effects_chart, overall
from simcards.report.blocks import Block, Heading, Paragraph
from simcards.report.plots import Chart, Dots
from simcards.report.rows import Tables, by_size, distinct, grouped, sizes_default_first, varies
from simcards.report.showing import text_table
from simcards.report.wording import basis, capitalised, gain_unit, sentence, sizes_of

_MOST_LINES = 8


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
            about=section.about,
            subject=section.subject,
            axis=section.axis,
            summary=section.summary(tables),
            finding=section.finding(tables),
            who=section.who(tables),
        )

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        main = list(_main_chart(_main_effects(rows, tables), tables))
        yield from main
        for number, text in enumerate(rows, 1):
            slug = re.sub(r"[^a-z0-9]+", "-", text.section.lower())[:40].strip("-")
            yield Heading(text.section)
            yield from (Paragraph(each) for each in (text.about, text.finding) if each)
            for block in KINDS[text.kind].show(text, f"{number}-{slug or 'section'}", tables):
                if isinstance(block, Chart):
                    block = replace(block, is_a_copy=any(block.plot == chart.plot for chart in main))
                yield block

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first = _headline(rows)[0]
        if main := _main_effects(rows, tables):
            yield _main_sheet(main)
        else:
            yield from list(KINDS[first.kind].brief(first, tables)) or [Paragraph("--details shows what was measured.")]


class _MainEffects(NamedTuple):
    """The effects of one subject in one game: a row for each table size, from the first section that has it."""

    text: SectionText
    subject: str
    rows: list[SectionEffect]


def _headline(sections: Sequence[SectionText]) -> Sequence[SectionText]:
    return [each for each in sections if each.headline] or sections


def _main_effects(sections: Sequence[SectionText], tables: Tables) -> list[_MainEffects]:
    """Returns what the lead rests on, if the first section is of a kind with verdicts."""
    headline = _headline(sections)
    found: dict[tuple[str, str], _MainEffects] = {}
    for text in headline:
        if text.kind == headline[0].kind and issubclass(KINDS[text.kind], EffectSection):
            for subject, rows in grouped(effects_of(text.section, tables), _subject_of).items():
                found.setdefault((subject, text.game), _MainEffects(text, subject, first_of_each_size(rows)))
    return list(found.values())


def _subject_of(row: SectionEffect) -> str:
    """Returns a row's subject, or makes one up for a saved run of format 1, which has none."""
    return row.subject or (f"the rule {row.change}" if row.change else row.choice)


def _main_sheet(main: Sequence[_MainEffects]) -> Block:
    """Returns the small table that goes with the lead.

    What all its lines share goes in the title. If they are too many, each subject gets only its usual table size.
    """
    kind = cast(type[EffectSection], KINDS[main[0].text.kind])
    about = [{"game": each.text.game, "what": each.subject, "who": each.text.who} for each in main]
    varying = [key for key in about[0] if varies(each[key] for each in about)]
    is_long = sum(len(each.rows) for each in main) > _MOST_LINES
    rows, lines = [], []
    for each, own in zip(main, about, strict=True):
        names = {key: own[key] for key in varying}
        for row in sizes_default_first(each.rows)[0] if is_long else each.rows:
            results = {} if "what" in varying else kind.result_cells(row)
            rows.append(row)
            lines.append({**names, "players": str(row.players), **results, **gain_cells(row)})
    shared = [about[0][key] for key in ("what", "who") if key not in varying]
    title = capitalised(": ".join(filter(None, shared)))
    return text_table(title, lines[:_MOST_LINES], rows[:_MOST_LINES])


def _main_chart(main: Sequence[_MainEffects], tables: Tables) -> Iterator[Chart]:
    """Yields the chart that goes with the lead, unless it would only repeat that of the question's one section."""
    rows = [row for each in main for row in each.rows]
    is_one_whole_section = len(rows) == len(tables[SectionEffect]) and not varies(each.text for each in main)
    if not rows or is_one_whole_section:
        return
    first = main[0]
    of_first_subject = [row for each in main if each.subject == first.subject for row in each.rows]
    title = capitalised(f"{first.subject} {overall(of_first_subject)}")
    if len(of_first_subject) == len(rows):
        yield effects_chart("effects", title, sentence(first.text.who) if first.text.who else "", rows)
        return
    groups = {}
    for text, subject, own in main:
        game = own[0].setup.game.title if varies(row.setup.game for row in rows) else ""
        groups[", ".join(filter(None, [subject, game, text.who]))] = [effect_dot(sizes_of([row]), row) for row in own]
    yield Chart("effects", title, DOTS, basis(rows), Dots(gain_unit(rows), groups))
