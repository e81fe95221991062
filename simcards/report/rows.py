"""Typed rows. A table is declared by its row class: its name, its columns in order, and how people see it."""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import ClassVar, Self, TypeVar, cast, get_type_hints

from simcards.core.game import Setup
from simcards.report.blocks import FLAGGED_STALEMATE_RATE, Block
from simcards.report.measure import Measure

Cell = str | int | float | bool | None
Cells = dict[str, Cell]
Endings = dict[str, float]  # by name, the share of deals with each unusual ending of any game
FindSetup = Callable[[Cell, Cell, Cell], Setup]  # from the cells game, players and rules

_POLICY_COLUMNS = ("policy", "baseline", "field", "opponent", "partner", "previous")

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Row:
    """A field is one column of JSON, CSV and DataFrames, but for three types.

    A Setup is `game`, `players` and `rules`. Endings are a `NAME_rate` each. A Measure adds the ends of its interval:
    `ci_low` and `ci_high` for the row's first, and `NAME_low` and `NAME_high` for any other.
    """

    table: ClassVar[str]
    is_shown_first: ClassVar[bool] = False  # otherwise tables are shown in their order

    @classmethod
    def show(cls, rows: Sequence[Self], tables: "Tables") -> Iterable[Block]:
        """The sheets and charts of a table that has rows."""
        return ()

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: "Tables") -> Iterable[Block]:
        """What goes with the lead where the answer is given in short."""
        return ()

    @property
    def prose(self) -> str:
        """Its part of the answer in words, which `show` must show."""
        return ""

    @property
    def is_undecided(self) -> bool:
        """Whether it has a verdict to give, and needs more games for that."""
        return False

    @property
    def is_failure(self) -> bool:
        """Whether it should make a command exit with an error."""
        return False

    @classmethod
    def columns(cls) -> list[str]:
        """For a table without rows, which has no unusual endings."""
        names: list[str] = []
        for name, kind, ends in _layout(cast(type, cls)):
            if kind is Setup:
                names += ["game", "players", "rules"]
            elif kind != Endings:
                names += [name, *ends] if kind is Measure else [name]
        return list(with_rules_label(dict.fromkeys(names)))

    @property
    def figure(self) -> Measure:
        """Its first Measure, which is the main one."""
        return next(value for value in vars(self).values() if isinstance(value, Measure))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same row with other names for these policies."""
        policies = {column: cell for column, cell in vars(self).items() if column in _POLICY_COLUMNS}
        return replace(self, **{column: names.get(policy, policy) for column, policy in policies.items()})

    def cells(self) -> Cells:
        return with_rules_label(self.stored_cells())

    def stored_cells(self) -> Cells:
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
        """The reverse of `stored_cells`. Raises KeyError, TypeError or ValueError for what is no such row."""
        # Columns that were added since a run was saved have defaults.
        rest = {each.name: cast(Cell, each.default) for each in fields(cls) if each.default is not MISSING} | dict(
            cells
        )
        values = dict[str, object]()
        for name, kind, ends in sorted(_layout(cast(type, cls)), key=lambda column: column[1] == Endings):
            if kind is Setup:
                values[name] = find_setup(rest.pop("game"), rest.pop("players"), rest.pop("rules"))
            elif kind == Endings:
                rates = [key for key in rest if key.endswith("_rate")]
                values[name] = {key.removesuffix("_rate"): _checked(rest.pop(key), float) for key in rates}
            elif kind is Measure:
                stored = [rest.pop(key) for key in (name, *ends)]
                values[name] = Measure(*(math.nan if each is None else _checked(each, float) for each in stored))
            else:
                values[name] = _checked(rest.pop(name), kind)
        if rest:
            raise ValueError(f"{cls.table} has no {', '.join(rest)}")
        return cls(**values)


def setup_cells(setup: Setup) -> Cells:
    return {"game": setup.game.name, "players": setup.players, "rules": setup.rules_text}


def with_rules_label(cells: Cells) -> Cells:
    """pandas reads an empty `rules` as NaN, and `groupby` then drops the row."""
    return cells | {"rules_label": cells["rules"] or "default"} if "rules" in cells else cells


@functools.cache
def _layout(row_type: type) -> list[tuple[str, type, tuple[str, str]]]:
    """Each field's name and type, and the columns that its interval would have."""
    kinds = get_type_hints(row_type)
    main = next((each.name for each in fields(row_type) if kinds[each.name] is Measure), None)
    stems = {each.name: "ci" if each.name == main else each.name for each in fields(row_type)}
    return [(name, kinds[name], (f"{stem}_low", f"{stem}_high")) for name, stem in stems.items()]


def _checked(cell: Cell, kind: type[Item]) -> Item:
    if not isinstance(cell, int | float if kind is float else kind):
        raise TypeError(f"{cell!r} is no {kind}")
    return cast(Item, cell)


@dataclass(frozen=True)
class Spanning(Row):
    """A row about several table sizes, such as "2,4"."""

    game: str
    players: int | str
    rules: str


@dataclass(frozen=True)
class Played(Row):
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
        """For a row about a change of rules: that change."""
        return ""

    @property
    def is_flagged(self) -> bool:
        return False


class Sampled(Played):
    """One that has this field among its columns."""

    games: int
    is_a_sum: ClassVar[bool] = False  # its games are those of several rows of another table


class Scored(Sampled):
    """One about winning, with these fields among its columns."""

    par: float
    endings: Endings

    @property
    def stalemate_rate(self) -> float:
        """A stalemate is scored by convention, so a number that rests on many is flagged."""
        return self.endings.get("stalemate", 0)

    @property
    def is_flagged(self) -> bool:
        return self.stalemate_rate > FLAGGED_STALEMATE_RATE


class Rated(Scored):
    policy: str
    win_rate: Measure


SomeRow = TypeVar("SomeRow", bound=Row)
PlayedRow = TypeVar("PlayedRow", bound=Played)


class Tables:
    """Rows by their type, the main table first."""

    def __init__(self, rows: Iterable[Row] = (), listed: Iterable[type[Row]] = ()) -> None:
        """The `listed` tables come first, and are there even if they are empty."""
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
        """The same tables with other names for these policies."""
        return Tables((row.renamed(names) for rows in self._rows.values() for row in rows), listed=self)

    def cells(self) -> dict[str, list[Cells]]:
        return {kind.table: [row.cells() for row in rows] for kind, rows in self._rows.items()}


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_size(rows: Iterable[PlayedRow]) -> dict[int, list[PlayedRow]]:
    return grouped(rows, lambda row: row.players)


def sizes_default_first(rows: Iterable[PlayedRow]) -> list[list[PlayedRow]]:
    """By table size, for an answer that may have room for only some."""
    return sorted(by_size(rows).values(), key=lambda own: own[0].players != own[0].setup.game.default_players)


def distinct(values: Iterable[Key]) -> list[Key]:
    return list(dict.fromkeys(values))


def varies(values: Iterable[Hashable]) -> bool:
    return len(set(values)) > 1
