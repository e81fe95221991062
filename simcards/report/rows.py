"""Typed rows. A table is declared by its row class: its name, its columns in order, and how people see it.

A row class derives from the last of these that fits it:

    Row           has any columns
    MultiSizeRow  is about several table sizes
    SetupRow      is about one setup
    CountedRow    also counts its games
    ScoredRow     also has a par and the rates of unusual endings
    WinRateRow    also has one policy's win rate
"""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast, get_type_hints

import msgspec

from simcards.core.game import Setup
from simcards.report.blocks import Block
from simcards.report.measure import Measure

Cell = str | int | float | bool | None
Cells = dict[str, Cell]
Endings = dict[str, float]  # by name, the share of deals with each unusual ending of any game
FindSetup = Callable[[Cell, Cell, Cell], Setup]  # from the cells game, players and rules

FLAGGED_RATE = 0.02  # a figure is flagged if more of its games than this had an ending that their game flags
_POLICY_COLUMNS = ("policy", "baseline", "field", "player", "opponent", "partner", "previous")

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Row:
    """One row of a table. Each field is a column of JSON, CSV and DataFrames, but for three types.

    A Setup is `game`, `players` and `rules`. Endings are a `NAME_rate` each. A Measure adds the ends of its interval:
    `ci_low` and `ci_high` for the row's first, and `NAME_low` and `NAME_high` for any other.
    """

    table: ClassVar[str]
    exported_with: ClassVar[str] = ""  # another table, of which programs get these as further rows
    is_shown_first: ClassVar[bool] = False  # otherwise tables are shown in their order

    @classmethod
    def show(cls, rows: Sequence[Self], tables: "Tables") -> Iterable[Block]:
        """Returns the text tables and charts that show these rows, of which there is at least one."""
        return ()

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: "Tables") -> Iterable[Block]:
        """Returns the blocks that go with the lead where the answer is given in short."""
        return ()

    @property
    def prose(self) -> str:
        """The row's part of the answer in words, which `show` must show."""
        return ""

    @property
    def is_undecided(self) -> bool:
        """Whether the row has a verdict to give, and needs more games for that."""
        return False

    @property
    def is_failure(self) -> bool:
        """Whether the row should make its command exit with an error."""
        return False

    @classmethod
    def columns(cls) -> list[str]:
        """Returns the columns of the table when it has no rows, and so no unusual endings."""
        names: list[str] = []
        for name, kind, ends in _layout(cast(type, cls)):
            if kind is Setup:
                names += ["game", "players", "rules"]
            elif kind != Endings:
                names += [name, *ends] if kind is Measure else [name]
        return list(with_rules_label(dict.fromkeys(names)))

    @property
    def figure(self) -> Measure:
        """The row's first Measure, which is its main one."""
        return next(value for value in vars(self).values() if isinstance(value, Measure))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Returns the same row with other names for these policies."""
        policies = {column: cell for column, cell in vars(self).items() if column in _POLICY_COLUMNS}
        return replace(self, **{column: names.get(policy, policy) for column, policy in policies.items()})

    def cells(self) -> Cells:
        """Returns the row as programs get it, by column."""
        return with_rules_label(self.stored_cells())

    def stored_cells(self) -> Cells:
        """Returns the row as result.json holds it, by column."""
        cells: Cells = {}
        for name, kind, ends in _layout(cast(type, type(self))):
            value = getattr(self, name)
            if kind is Setup:
                cells |= setup_cells(value)
            elif kind == Endings:
                cells |= {f"{end}_rate": rate for end, rate in value.items()}
            elif kind is Measure:
                figures = [figure if math.isfinite(figure) else None for figure in value]
                cells.update(zip((name, *ends), figures, strict=True))
            else:
                cells[name] = value
        return cells

    @classmethod
    def read(cls, cells: Mapping[str, Cell], find_setup: FindSetup) -> Self:
        """Returns the row whose `stored_cells` these are. Raises KeyError, TypeError or ValueError if there is none."""
        # Columns that were added since a run was saved have defaults.
        defaults = {each.name: each.default for each in fields(cls) if each.default is not MISSING}
        unread: dict[str, Any] = {**defaults, **cells}
        values: dict[str, object] = {}
        # Endings come last, since they take every NAME_rate that no other field has.
        for name, kind, ends in sorted(_layout(cast(type, cls)), key=lambda field: field.kind == Endings):
            if kind is Setup:
                values[name] = find_setup(unread.pop("game"), unread.pop("players"), unread.pop("rules"))
            elif kind == Endings:
                rates = {key.removesuffix("_rate"): unread.pop(key) for key in list(unread) if key.endswith("_rate")}
                values[name] = msgspec.convert(rates, Endings)
            elif kind is Measure:
                figures = msgspec.convert([unread.pop(key) for key in (name, *ends)], list[float | None])
                values[name] = Measure(*(math.nan if figure is None else figure for figure in figures))
            else:
                values[name] = msgspec.convert(unread.pop(name), kind)
        if unread:
            raise ValueError(f"{cls.table} has no {', '.join(unread)}")
        return cls(**values)


@dataclass(frozen=True)
class MultiSizeRow(Row):
    """A row about several table sizes, such as "2,4"."""

    game: str
    players: int | str
    rules: str


@dataclass(frozen=True)
class SetupRow(Row):
    """A row about one table size under one set of rules."""

    setup: Setup

    @property
    def players(self) -> int:
        return self.setup.players

    @property
    def rules(self) -> str:
        return self.setup.rules_text

    @property
    def rule_change(self) -> str:
        """The change of rules that the row is about, if any."""
        return ""

    @property
    def is_flagged(self) -> bool:
        """Whether the row's figures get a mark, because many of its games had an unusual ending."""
        return False


# The next three are no dataclasses, so they add no columns. They promise fields, which each table declares again
# in the order of its own columns.


class CountedRow(SetupRow):
    """A row that says how many games are behind it."""

    games: int
    is_a_sum: ClassVar[bool] = False  # its games are those of several rows of another table


class ScoredRow(CountedRow):
    """A row about winning, with the par at its table and the rates of unusual endings."""

    par: float
    endings: Endings

    @property
    def flagged_rate(self) -> float:
        """The share of its games whose unusual ending is scored only by convention, or 0 if the game has none such."""
        game = self.setup.game
        return self.endings.get(game.unusual_end, 0) if game.flags_unusual_end else 0

    @property
    def is_flagged(self) -> bool:
        return self.flagged_rate > FLAGGED_RATE


class WinRateRow(ScoredRow):
    """A row with one policy's win rate."""

    policy: str
    win_rate: Measure


SomeRow = TypeVar("SomeRow", bound=Row)
SomeSetupRow = TypeVar("SomeSetupRow", bound=SetupRow)


class Tables:
    """A study's rows by their class, with the main table first."""

    def __init__(self, rows: Iterable[Row] = (), listed: Iterable[type[Row]] = ()) -> None:
        """Sorts rows into tables. The `listed` ones come first, and are there even if they are empty."""
        self._rows: dict[type[Row], list[Row]] = {kind: [] for kind in listed}
        for row in rows:
            self._rows.setdefault(type(row), []).append(row)

    def __getitem__(self, kind: type[SomeRow]) -> list[SomeRow]:
        return cast(list[SomeRow], self._rows.get(kind, []))

    def like(self, kind: type[SomeRow]) -> list[SomeRow]:
        """Returns the rows of every table whose class is this one or derives from it."""
        return [row for rows in self._rows.values() for row in rows if isinstance(row, kind)]

    def __iter__(self) -> Iterator[type[Row]]:
        return iter(self._rows)

    def renamed(self, names: Mapping[str, str]) -> "Tables":
        """Returns the same tables with other names for these policies."""
        return Tables((row.renamed(names) for rows in self._rows.values() for row in rows), listed=self)

    def cells(self) -> dict[str, list[Cells]]:
        """Returns each table's rows as programs get them, by the table's name."""
        tables: dict[str, list[Cells]] = {}
        for kind, rows in self._rows.items():
            tables.setdefault(kind.exported_with or kind.table, []).extend(row.cells() for row in rows)
        for name, cells in tables.items():
            blank = dict.fromkeys(column for row in cells for column in row)
            tables[name] = [blank | row for row in cells]
        return tables


def setup_cells(setup: Setup) -> Cells:
    """Returns the three columns that stand for a setup."""
    return {"game": setup.game.name, "players": setup.players, "rules": setup.rules_text}


def with_rules_label(cells: Cells) -> Cells:
    """Returns the cells with `rules_label` added, since pandas reads an empty `rules` as NaN and may drop the row."""
    return cells | {"rules_label": cells["rules"] or "default"} if "rules" in cells else cells


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Returns the items by their key, in order of appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_size(rows: Iterable[SomeSetupRow]) -> dict[int, list[SomeSetupRow]]:
    """Returns the rows by their number of players."""
    return grouped(rows, lambda row: row.players)


def sizes_default_first(rows: Iterable[SomeSetupRow]) -> list[list[SomeSetupRow]]:
    """Returns the rows of each table size, the default size first, for an answer that may have room for only some."""
    return sorted(by_size(rows).values(), key=lambda own: own[0].players != own[0].setup.game.default_players)


def distinct(values: Iterable[Key]) -> list[Key]:
    """Returns each value once, in order of appearance."""
    return list(dict.fromkeys(values))


def varies(values: Iterable[Hashable]) -> bool:
    return len(set(values)) > 1


class _Field(NamedTuple):
    name: str
    kind: type
    interval_columns: tuple[str, str]  # used only by a Measure


@functools.cache
def _layout(row_type: type) -> list[_Field]:
    kinds = get_type_hints(row_type)
    main = next((each.name for each in fields(row_type) if kinds[each.name] is Measure), None)
    stems = {each.name: "ci" if each.name == main else each.name for each in fields(row_type)}
    return [_Field(name, kinds[name], (f"{stem}_low", f"{stem}_high")) for name, stem in stems.items()]
