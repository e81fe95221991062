"""The tables of `tips`, and its answer in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.commands.effects import DOTS, Effect, effects_chart, effects_table, gain_of, overall, verdicts_by_size
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Dot, Dots, Sense
from simcards.report.rows import CountedRow, Tables, distinct, grouped
from simcards.report.showing import interval, listing, named_by_size
from simcards.report.wording import GAINED, basis, capitalised, fitting, in_hundred, sizes_of
from simcards.run.study import Conclusion
from simcards.text import listed


@dataclass(frozen=True)
class FoundTip(CountedRow):
    """A sentence of the list, and what the list loses without it, as a mean over the fields."""

    table = "tips"
    rank: int
    sentence: str
    effect: Measure
    games: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing(
            f"The tips, of which an earlier overrules a later, and the {GAINED} by each",
            rows,
            lambda row: {
                "tip": f"{row.rank}. {row.sentence}",
                "gain": in_hundred(row.effect.value),
                **interval(row.effect, in_hundred),
            },
        )
        fields = listed(distinct(row.field for row in tables[ListEffect]))
        subtitle = f"Each gain is over following all the other tips, against {fields} opponents. {DOTS}"
        for name, own in named_by_size(cls.table, rows).items():
            plot = Dots(GAINED, {f"{row.rank}. {row.sentence}": [row._dot] for row in own})
            yield Chart(name, f"What each tip gains with {sizes_of(own)}", subtitle, basis(own), plot)

    @property
    def _dot(self) -> Dot:
        sense = Sense.GOOD if self.effect.low > 0 else Sense.BAD if self.effect.high < 0 else Sense.NEITHER
        return Dot("", self.effect.in_percent, in_hundred(self.effect.value), sense)


class ListEffect(Effect):
    """What the whole list gains over its base."""

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_table(rows, f"{capitalised(GAINED)} by the whole list")
        yield effects_chart(cls.table, capitalised(f"following the tips {overall(rows)}"), "", rows)


def conclude(tables: Tables) -> Conclusion:
    """Returns what the list gains against each field, and which of its sentences gains most."""
    tips, effects = tables[FoundTip], tables[ListEffect]
    if not tips:
        return Conclusion(f"The search found no sentence that makes {effects[0].baseline} play better.")
    sentences = distinct(row.sentence for row in tips)
    subject = "This tip" if len(sentences) == 1 else f"This list of {len(sentences)} tips"
    by_field = grouped(effects, lambda row: row.field)
    details = [f"Against {field} opponents, it {verdicts_by_size(own)}." for field, own in by_field.items()]
    if any(row.verdict != "helps" for row in effects):
        return Conclusion(f"On fresh deals, {subject.lower()} {overall(effects)}.", details)
    gains = listed(f"{gain_of(own)} against {field}" for field, own in by_field.items())
    lead = f"{subject} gives {effects[0].baseline} {gains}."
    best = max(sentences, key=lambda sentence: sum(row.effect.value for row in tips if row.sentence == sentence))
    versions = [f"{lead} Above all, {best}."] * (len(sentences) > 1)
    return Conclusion(fitting(*versions, lead, f"{subject} {overall(effects)}."))
