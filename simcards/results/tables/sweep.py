"""The tables of `sweep`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.core.policy import Value
from simcards.results.blocks import Block
from simcards.results.charts import Chart, Lines, Point
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Rated, Tables, distinct, grouped
from simcards.results.showing import grid, plus_minus
from simcards.results.tables.effects import AXIS, Effect, label_by, span_of
from simcards.results.wording import basis, percent, sizes_of
from simcards.text import listed, spell

_BANDS = "Bands are 95% intervals."


@dataclass(frozen=True)
class CurvePoint(Rated):
    table = "curve"
    parameter: str
    value: Value
    policy: str
    field: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        fields, name = grouped(rows, lambda row: row.field), rows[0].parameter
        for field, own in fields.items():
            title = f"Win rate by {name} against {field}, by table size (columns)"
            yield grid(
                title, name, own, lambda row: (row.value, row.players), lambda row: plus_minus(row.win_rate, row)
            )
        best = max(rows, key=lambda row: row.win_rate.value - row.par)
        wins = f"wins {percent(best.win_rate.value, 1)} with {best.players} players"
        if best.win_rate.low > best.par:
            title = f"{name}={spell(best.value)} is furthest above par: it {wins}"
        else:
            title = f"No value of {name} is clearly above par: the best {wins}"
        lines: dict[str, list[Point]] = {}
        for row in rows:
            label = f"{row.players} players, against {row.field}" if len(fields) > 1 else f"{row.players} players"
            lines.setdefault(label, []).append(Point(row.value, row.win_rate.in_percent, row.is_flagged))
        pars = distinct(round(100 * row.par, 1) for row in rows if row.value == best.value)
        subtitle = f"Against {listed(fields)} opponents. {_BANDS} Dashed lines are par."
        yield Chart(cls.table, title, subtitle, basis(rows), Lines(name, "win rate (%)", lines, pars, is_sweep=True))


class Varied(Effect):
    """An effect with these fields among its columns."""

    parameter: str | None
    value: Value | None

    @property
    def setting(self) -> str:
        return f"{self.parameter}={spell(self.value)}"


@dataclass(frozen=True)
class SweptEffect(Varied):
    parameter: str
    value: Value

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effect_curves(cls.table, best_value(rows), "", rows)


def effect_curves(name: str, title: str, axis: str, rows: Sequence[Varied]) -> Chart:
    lines: dict[str, list[Point]] = {}
    for row, label in zip(rows, label_by(rows, "field", "rules", "baseline"), strict=True):
        point = Point(0 if row.value is None else row.value, row.effect.in_percent, row.is_flagged)
        lines.setdefault(", ".join(filter(None, [f"{row.players} players", label])), []).append(point)
    baselines, fields = distinct(row.baseline for row in rows), distinct(row.field for row in rows)
    subtitle = f"Compared with {listed(baselines)}, against {listed(fields)} opponents. {_BANDS}"
    plot = Lines(axis or str(rows[0].parameter), AXIS.replace(" (", "\n("), lines, levels=[0], is_sweep=True)
    return Chart(name, title, subtitle, basis(rows), plot)


def best_value(effects: Sequence[Varied], name: str = "") -> str:
    """The top of a sweep. `name` is a friendlier way to say its value."""
    best = max(effects, key=lambda row: row.effect.value)
    if best.verdict != "helps":
        return f"No value of {best.parameter} clearly improves on {best.baseline}"
    claim = f"The largest gain is {span_of([best])} points with {sizes_of([best])}, at {best.setting}"
    return f"{claim} ({name})" if name else claim
