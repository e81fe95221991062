"""A question's page: each section under its heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self, cast

from simcards.commands.ask.kinds import KINDS
from simcards.commands.ask.kinds.section import GAIN, EffectSection, Section, effects_of, first_cells, gain_cells
from simcards.commands.ask.rows import SectionEffect, SectionText
from simcards.commands.effects import DOTS, effect_dot, effects_chart, overall
from simcards.report.blocks import FLAG, Block, Heading, Paragraph
from simcards.report.plots import Chart, Dots
from simcards.report.rows import Tables, by_size, distinct, grouped, sizes_default_first, varies
from simcards.report.showing import Line, sheet
from simcards.report.wording import basis, gain_unit, sentence, sizes_of

_MOST_LINES = 8


class ShownSection(SectionText):
    @classmethod
    def of(cls, section: Section, tables: Tables) -> Self:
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
        main = list(_main_chart(_main_cells(rows, tables), tables))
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
        if cells := _main_cells(rows, tables):
            title, lines = _effect_lines(cells)
        else:
            title, lines = first.who, KINDS[first.kind].brief(first, tables)
        if lines:
            yield sheet(title and sentence(title)[:-1], lines, any(FLAG in line.get(GAIN, "") for line in lines))
        else:
            yield Paragraph("--details shows what was measured.")


class _Cells(NamedTuple):
    """One subject in one game: a row for each table size, from the first section that has it."""

    text: SectionText
    subject: str
    rows: list[SectionEffect]


def _headline(sections: Sequence[SectionText]) -> Sequence[SectionText]:
    return [each for each in sections if each.headline] or sections


def _main_cells(sections: Sequence[SectionText], tables: Tables) -> list[_Cells]:
    """What the lead rests on, if the first section is of a kind with verdicts."""
    headline = _headline(sections)
    found: dict[tuple[str, str], _Cells] = {}
    for text in headline:
        if text.kind == headline[0].kind and issubclass(KINDS[text.kind], EffectSection):
            for subject, rows in grouped(effects_of(text.section, tables), _subject_of).items():
                found.setdefault((subject, text.game), _Cells(text, subject, first_cells(rows)))
    return list(found.values())


def _subject_of(row: SectionEffect) -> str:
    """A run of format 1 doesn't have it."""
    return row.subject or (f"the rule {row.change}" if row.change else row.choice)


def _effect_lines(cells: Sequence[_Cells]) -> tuple[str, list[Line]]:
    """What all lines share goes in the title. If there are too many, each subject gets only its usual table size."""
    kind = cast(type[EffectSection], KINDS[cells[0].text.kind])
    about = [{"game": each.text.game, "what": each.subject, "who": each.text.who} for each in cells]
    varying = [key for key in about[0] if varies(each[key] for each in about)]
    is_long = sum(len(each.rows) for each in cells) > _MOST_LINES
    lines = []
    for each, own in zip(cells, about, strict=True):
        for row in sizes_default_first(each.rows)[0] if is_long else each.rows:
            rates = {} if "what" in varying else kind.results(row)
            lines.append({key: own[key] for key in varying} | {"players": str(row.players), **rates, **gain_cells(row)})
    title = ": ".join(filter(None, (about[0][key] for key in ("what", "who") if key not in varying)))
    return title, lines[:_MOST_LINES]


def _main_chart(cells: Sequence[_Cells], tables: Tables) -> Iterator[Chart]:
    """Unless it would have the question's only section whole."""
    rows = [row for each in cells for row in each.rows]
    if not rows or (len(rows) == len(tables[SectionEffect]) and not varies(each.text for each in cells)):
        return
    first = [row for each in cells if each.subject == cells[0].subject for row in each.rows]
    title = sentence(f"{cells[0].subject} {overall(first)}")[:-1]
    if len(first) == len(rows):
        yield effects_chart("effects", title, cells[0].text.who and sentence(cells[0].text.who), rows)
        return
    groups = {}
    for text, subject, own in cells:
        game = own[0].setup.game.title if varies(row.setup.game for row in rows) else ""
        groups[", ".join(filter(None, [subject, game, text.who]))] = [effect_dot(sizes_of([row]), row) for row in own]
    yield Chart("effects", title, DOTS, basis(rows), Dots(gain_unit(rows), groups))
