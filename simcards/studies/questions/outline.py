"""A question's page: each section under its heading."""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from simcards.results.blocks import Block, Heading, Paragraph
from simcards.results.rows import Tables, by_size, distinct
from simcards.results.tables.effects import effects_chart, overall
from simcards.results.tables.question import SectionText
from simcards.results.wording import sentence
from simcards.studies.questions.kinds import KINDS
from simcards.studies.questions.kinds.compare import CompareSection
from simcards.studies.questions.kinds.section import Section, effects_of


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
        )

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        pooled = _pooled(rows)
        if pooled:
            effects = [row for text in pooled for row in effects_of(text.section, tables)]
            yield effects_chart("effects", sentence(f"{pooled[0].subject} {overall(effects)}")[:-1], "", effects)
        for number, text in enumerate(rows, 1):
            slug = re.sub(r"[^a-z0-9]+", "-", text.section.lower())[:40].strip("-")
            chart, *sheets = KINDS[text.kind].show(text, f"{number}-{slug or 'section'}", tables)
            yield Heading(text.section)
            if text not in pooled:
                yield chart
            yield from (Paragraph(each) for each in (text.about, text.finding) if each)
            yield from sheets


def _pooled(sections: Sequence[SectionText]) -> list[SectionText]:
    """Headline comparisons of one thing share the main chart."""
    headline = [each for each in sections if each.headline]
    is_one_thing = len({(each.kind, each.subject, each.game) for each in headline}) == 1
    if len(headline) > 1 and is_one_thing and headline[0].subject and KINDS[headline[0].kind] is CompareSection:
        return headline
    return []
