"""The tables of `sweep`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.core.parameters import Value
from simcards.results.blocks import Block
from simcards.results.charts import Chart, Lines, Point
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Rated, Tables, distinct, grouped
from simcards.results.showing import grid, plus_minus
from simcards.results.tables.effects import Effect, gain_of, label_by
from simcards.results.wording import basis, gain_unit, percent, sizes_of
from simcards.text import listed, spell

_BANDS = "Bands are 95% intervals."


@dataclass(frozen=True)
class CurvePoint(Rated):
    table = "curve"
    parameter: str
    value: Value | str  # a rule's may be a word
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
                title, name, own, lambda row: (spell(row.value), row.players), lambda row: plus_minus(row.win_rate, row)
            )
        best = max(rows, key=lambda row: row.win_rate.value - row.par)
        wins = f"wins {percent(best.win_rate.value, 1)} with {best.players} players"
        if best.win_rate.low > best.par:
            title = f"{name}={spell(best.value)} is furthest above par: it {wins}"
        else:
            title = f"No value of {name} is clearly above par: the best {wins}"
        yield rate_curves(cls.table, title, "", rows)


def rate_curves(
    name: str, title: str, axis: str, rows: Sequence[CurvePoint], names: Sequence[str] = (), goal: float = 0
) -> Chart:
    """Values such as deals:3 are placed by their number. Words, and values with `names`, go side by side."""
    values, fields = distinct(row.value for row in rows), distinct(row.field for row in rows)
    words = distinct(str(value).rpartition(":")[0] for value in values)
    is_counted = len(words) == 1 and words != [""]
    if len(names) != len(values):
        names = [] if is_counted or not isinstance(values[0], str) else list(map(spell, values))

    def place(value: Value | str) -> float:
        if names:
            return values.index(value)
        return int(value.rpartition(":")[2]) if isinstance(value, str) else value

    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: place(row.value)):
        label = f"{row.players} players, against {row.field}" if len(fields) > 1 else f"{row.players} players"
        lines.setdefault(label, []).append(Point(place(row.value), row.win_rate.in_percent, row.is_flagged))
    pars = distinct(round(100 * own[0].par, 1) for own in grouped(rows, lambda row: row.setup).values())
    levels = [*pars, 100 * goal] if goal else pars
    subtitle = f"Against {listed(fields)} opponents. {_BANDS} Dashed lines are par{' and the goal' if goal else ''}."
    axis = axis or (f"{rows[0].parameter}={words[0]}:N" if is_counted else rows[0].parameter)
    return Chart(name, title, subtitle, basis(rows), Lines(axis, "win rate (%)", lines, levels, None, True, names))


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
    plot = Lines(axis or str(rows[0].parameter), gain_unit(rows), lines, levels=[0], is_sweep=True)
    return Chart(name, title, subtitle, basis(rows), plot)


def best_value(effects: Sequence[Varied]) -> str:
    best = max(effects, key=lambda row: row.effect.value)
    if best.verdict != "helps":
        return f"No value of {best.parameter} clearly improves on {best.baseline}"
    return f"{best.setting} gains most, with {sizes_of([best])}: {gain_of([best])}"
