"""Charts as data: what to plot, in the units that are shown. The package `charts` draws them."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simcards.report.measure import Measure


class Sense(enum.IntEnum):
    """Whether more of something is good or bad for the player that it is about."""

    BAD = -1
    NEITHER = 0
    GOOD = 1


class Bar(NamedTuple):
    label: str
    measure: Measure
    note: str  # printed at its right
    base: float = 0  # where it starts
    is_flagged: bool = False


@dataclass(frozen=True)
class Bars:
    """Labelled rows, in panels that share a scale."""

    axis: str
    panels: Mapping[str, Sequence[Bar]]
    base_name: str = ""
    sense: Sense = Sense.GOOD

    @property
    def is_empty(self) -> bool:
        return all(bar.measure.value == bar.base for bars in self.panels.values() for bar in bars)


class Dot(NamedTuple):
    series: str  # empty where a group has one dot
    measure: Measure
    note: str
    sense: Sense


@dataclass(frozen=True)
class Dots:
    """Differences around a zero line, in labelled groups."""

    axis: str
    groups: Mapping[str, Sequence[Dot]]

    @property
    def is_empty(self) -> bool:
        return all(dot.measure.value == 0 for dots in self.groups.values() for dot in dots)


class Point(NamedTuple):
    x: float
    y: Measure  # its interval is drawn as a band
    is_flagged: bool = False
    stem_to: float | None = None


@dataclass(frozen=True)
class Lines:
    """Named curves, each with a band for its intervals."""

    x_axis: str
    y_axis: str
    lines: Mapping[str, Sequence[Point]]
    levels: Sequence[float] = ()  # horizontal lines: solid at zero, and otherwise dashed
    y_limits: tuple[float, float | None] | None = None
    is_sweep: bool = False  # each x is a setting that gets its own tick, and outliers get a panel of their own
    x_names: Sequence[str] = ()  # where x counts settings that are no numbers

    @property
    def is_empty(self) -> bool:
        return all(point.y.value == 0 for line in self.lines.values() for point in line)


class Column(NamedTuple):
    measure: Measure
    note: str = ""  # printed at its end
    is_pale: bool = False


@dataclass(frozen=True)
class Columns:
    """Groups of upright bars: in each category, one for each series."""

    x_axis: str
    y_axis: str
    categories: Sequence[str]
    series: Mapping[str, Sequence[Column | None]]
    is_empty = False


class Tile(NamedTuple):
    down: int
    across: int
    measure: Measure
    is_flagged: bool


@dataclass(frozen=True)
class HeatMap:
    """A square of percentages around a par."""

    down: Sequence[str]
    across: Sequence[str]
    axis: str
    unit: str
    par: float
    tiles: Sequence[Tile]
    sense: Sense = Sense.GOOD
    is_empty = False


class Basis(NamedTuple):
    """The setting and the games behind a chart, in words for its footer."""

    setting: str
    games: str = ""
    flag_note: str = ""


@dataclass(frozen=True)
class Chart:
    """A plot with its captions."""

    name: str  # its file's, without a suffix
    title: str
    subtitle: str
    basis: Basis
    plot: Bars | Dots | Lines | Columns | HeatMap
    is_optional: bool = False  # it is drawn only when it is asked for by name
    title_if_lost: str = ""  # a chart of win rates has one, for when it shows the games lost instead

    @property
    def is_worth_showing(self) -> bool:
        return not (self.is_optional or self.plot.is_empty)
