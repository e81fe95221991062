"""A question's page: each section under its heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from simcards.results.blocks import FLAG, Block, Heading, Paragraph
from simcards.results.charts import Chart, Dots
from simcards.results.rows import Tables, by_size, distinct, grouped, varies
from simcards.results.showing import sheet
from simcards.results.tables.effects import DOTS, effect_dot, effects_chart, overall
from simcards.results.tables.question import SectionEffect, SectionText
from simcards.results.wording import basis, gain_unit, sentence
from simcards.studies.questions.kinds import KINDS
from simcards.studies.questions.kinds.section import GAIN, EffectSection, Section, effects_of, first_cells

_MOST_LEADING = 3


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
        main = list(_main_chart(_leading(rows), tables))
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
        leading = _leading(rows)
        kind, lines = KINDS[leading[0].kind], []
        about = [{"game": text.game, "what": text.subject, "who": text.who} for text in leading]
        varying = [key for key in about[0] if varies(each[key] for each in about)]
        for text, own in zip(leading, about, strict=True):
            lines += [{key: own[key] for key in varying} | line for line in kind.brief(text, tables)]
        if "who" in varying:  # which takes the room of the rates
            lines = [{key: cell for key, cell in line.items() if key not in EffectSection.columns} for line in lines]
        title = ": ".join(filter(None, (about[0][key] for key in ("what", "who") if key not in varying)))
        if lines:
            yield sheet(title and sentence(title)[:-1], lines, any(FLAG in line.get(GAIN, "") for line in lines))
        else:
            yield Paragraph("--details shows what was measured.")


def _leading(sections: Sequence[SectionText]) -> list[SectionText]:
    """The first headline section of each game, or of each subject if each has one table size. They are of one kind."""
    headline = [each for each in sections if each.headline] or list(sections)
    alike = [each for each in headline if each.kind == headline[0].kind]
    are_small = all(str(each.players).isdigit() and each.subject for each in alike)
    firsts = grouped(alike, lambda each: (each.game, each.subject if are_small else ""))
    return [own[0] for own in firsts.values()][
        : _MOST_LEADING if issubclass(KINDS[alike[0].kind], EffectSection) else 1
    ]


def _main_chart(leading: Sequence[SectionText], tables: Tables) -> Iterator[Chart]:
    """Of the cells that the answer rests on, where they are not a whole section's."""
    if not issubclass(KINDS[leading[0].kind], EffectSection):
        return
    main = {text: first_cells(effects_of(text.section, tables)) for text in leading}
    rows = [row for own in main.values() for row in own]
    if len(rows) == len(tables[SectionEffect]) and not leading[1:]:
        return
    alike = [row for text, own in main.items() if text.subject == leading[0].subject for row in own]
    title = sentence(f"{leading[0].subject or rows[0].choice} {overall(alike)}")[:-1]
    if varies(text.subject for text in leading):
        groups = {
            ", ".join(filter(None, [text.subject, text.who])): [
                effect_dot(f"{row.players} players", row) for row in own
            ]
            for text, own in main.items()
        }
        yield Chart("effects", title, DOTS, basis(rows), Dots(gain_unit(rows), groups))
    else:
        yield effects_chart("effects", title, leading[0].who and sentence(leading[0].who), rows)
