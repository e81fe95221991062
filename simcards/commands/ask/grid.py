"""Lays effects out by who plays and where, as a table or a chart, and sums them up in a sentence."""

import math
from collections.abc import Callable, Sequence

from simcards.commands.ask.rows import SectionEffect
from simcards.commands.effects import NEVER_CHANGED, SENSES, SHORT_VERDICTS
from simcards.report.blocks import TextTable
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, Column, Columns, Dot, Dots, Sense
from simcards.report.rows import distinct, grouped, varies
from simcards.report.showing import WHISKERS, flagged
from simcards.report.wording import (
    GAINED,
    NUMBERS,
    as_counted,
    basis,
    capitalised,
    counts_losses,
    flag_note,
    in_hundred,
)
from simcards.text import listed

SLIGHT = 0.01  # of a win rate. A choice that is surely worth less hardly matters
_MOST_CATEGORIES, _MOST_SERIES = 8, 4  # of a chart with upright bars

Facet = Callable[[SectionEffect], str]


def _who(row: SectionEffect) -> str:
    return row.who


def _topic(row: SectionEffect) -> str:
    return row.topic


def _game(row: SectionEffect) -> str:
    return row.setup.game.title


def _size(row: SectionEffect) -> str:
    return f"{row.players} players"


def _rules(row: SectionEffect) -> str:
    return row.variant or row.setup.rules_label


class Grid:
    """Some effects, with a series for each player and a category for each table at which they play."""

    def __init__(self, rows: Sequence[SectionEffect]) -> None:
        self.rows = rows
        facets: list[Facet] = [each for each in (_who, _topic, _game, _size) if varies(map(each, rows))]
        # These are named only where nothing else tells the rows apart.
        for facet in (_rules, SectionEffect.against, lambda row: row.policy, lambda row: row.section):
            if self._cells([*facets, facet]) > self._cells(facets):
                facets.append(facet)
        self._series: Facet = next((each for each in (_who, SectionEffect.against) if each in facets), lambda row: "")
        self._facets = [each for each in facets if each is not self._series]

    def _cells(self, facets: Sequence[Facet]) -> int:
        return len({tuple(facet(row) for facet in facets) for row in self.rows})

    def _category(self, row: SectionEffect) -> str:
        return ", ".join(facet(row) for facet in self._facets or [_size])

    def _by_series(self) -> dict[str, list[SectionEffect | None]]:
        """Returns each series, with its row for each category or else None."""
        categories = distinct(map(self._category, self.rows))
        by_series = grouped(self.rows, self._series)
        cells = {series: {self._category(row): row for row in own} for series, own in by_series.items()}
        return {series: [own.get(each) for each in categories] for series, own in cells.items()}

    # Words

    def place(self, row: SectionEffect) -> str:
        """Returns where a row is among the others, such as "for a beginner with two players"."""
        named = [self._series, *self._facets]
        words = [
            f"for {row.who}" * bool(row.who),
            f"with {NUMBERS[row.players]} players",
            row.against() * (SectionEffect.against in named),
            f"under {_rules(row)}" * (_rules in named),
        ]
        return " ".join(filter(None, words))

    def gist(self) -> str:
        """Returns what the one choice of these rows is worth, as a sentence without a full stop."""
        rows, topic = self.rows, capitalised(self.rows[0].topic)
        gains, costs = ([row for row in rows if row.verdict == each] for each in ("helps", "hurts"))
        if all(row.never_differed for row in rows):
            return f"{topic} never changed a result"
        if is_slight(rows):
            return f"{topic} is worth less than one game in 100, either way"
        if gains and costs:
            return f"{topic} can gain {amount(best(rows))} games in 100, or cost {amount(worst(rows))}"
        if gains or costs:
            return f"{topic} {'gains' if gains else 'costs'} {span(gains or costs, rows)} games in 100"
        return f"{topic} makes no clear difference"

    def extremes(self) -> str:
        """Returns a sentence on where the choice does best and worst, if it both helps and hurts."""
        if not {"helps", "hurts"} <= {row.verdict for row in self.rows}:
            return ""
        return f"It does best {self.place(best(self.rows))}, and worst {self.place(worst(self.rows))}."

    # Tables

    def gains(self, title: str, with_intervals: bool = False) -> TextTable:
        """Returns the table of the gains."""

        def cell(row: SectionEffect) -> str:
            if row.verdict == NEVER_CHANGED:
                return "no change"
            reach = f" ±{_reach([row])}" * with_intervals
            return flagged(f"{in_hundred(row.effect.value, 1)}{'?' * row.is_undecided}{reach}", row)

        notes = [
            "? Too close to call." * any(row.is_undecided for row in self.rows),
            "" if with_intervals else f"Each is within ±{_reach(self.rows)}.",
        ]
        return self._table(title, cell, *notes)

    def results(self) -> TextTable:
        """Returns the table of the results that the gains are the differences of."""
        title = f"Games {_outcome(self.rows)} in 100: with the choice, against without it"

        def cell(row: SectionEffect) -> str:
            return " against ".join(f"{rate.value:.1f}" for rate in _counted(row))

        return self._table(title, cell)

    def _table(self, title: str, cell: Facet, *notes: str) -> TextTable:
        columns, categories = self._by_series(), distinct(map(self._category, self.rows))
        cells = [[cell(row) if row else "" for row in own] for own in columns.values()]
        headings = ["", *(series or self.rows[0].who or "result" for series in columns)]
        note = " ".join(filter(None, [*notes, flag_note(self.rows)]))
        return TextTable(title, headings, list(zip(categories, *cells, strict=True)), note)

    # Charts

    def chart(self, name: str, otherwise: str) -> Chart:
        """Returns the chart of the gains. `otherwise` is what the choice is set against, if that has a name."""
        rows, series = self.rows, self._by_series()
        categories = distinct(map(self._category, rows))
        plot: Columns | Dots
        if len(categories) <= _MOST_CATEGORIES and len(series) <= _MOST_SERIES:
            columns = {name: [_column(row) if row else None for row in own] for name, own in series.items()}
            across = "the size of the table" if self._facets in ([], [_size]) else ""
            plot, key = (
                Columns(across, GAINED, categories, columns),
                f"Above zero it helps. Whiskers are {self.intervals}.",
            )
            key += " A pale bar is too close to call, or too small to matter." * any(map(_is_unclear, rows))
        else:
            groups = grouped(rows, self._category)
            plot = Dots(GAINED, {name: [self._dot(row) for row in own] for name, own in groups.items()})
            key = f"Lines through the dots are {self.intervals}."
        title = Grid([row for row in rows if row.topic == rows[0].topic]).gist()
        subtitle = f"{f'Compared with {otherwise}.' * bool(otherwise)} {self.company()} {key}"
        return Chart(name, title, subtitle, basis(rows), plot)

    def _dot(self, row: SectionEffect) -> Dot:
        note = f"{_column(row).note}  {SHORT_VERDICTS[row.verdict]}"
        return Dot(self._series(row), _column(row).measure, note, SENSES.get(row.verdict, Sense.NEITHER))

    def two_bars(self, name: str, otherwise: str) -> Chart:
        """Returns the chart of each player's results with the choice and without. The rows are of one category."""
        rows = self.rows

        def bars(row: SectionEffect) -> list[Bar]:
            labels = (
                row.topic if row.subject else row.policy,
                otherwise or ("otherwise" if row.subject else row.baseline),
            )
            pairs = zip(labels, _counted(row), strict=True)
            return [Bar(label, rate, flagged(f"{rate.value:.1f}", row)) for label, rate in pairs]

        title, verb = self.gist(), "loses" if counts_losses(rows) else "wins"
        if clear := next((row for row in rows if not _is_unclear(row)), None):
            with_it, without = (f"{rate.value:.1f}" for rate in _counted(clear))
            result = f"{clear.who or 'a player'} {verb} {with_it} games in 100, not {without}"
            title = f"{capitalised(clear.topic)}: {result}"
        panels = {self._series(row): bars(row) for row in rows}
        plot = Bars(f"games {_outcome(rows)} in 100", panels, sense=Sense.BAD if counts_losses(rows) else Sense.GOOD)
        return Chart(name, title, f"{self.company()} {WHISKERS}", basis(rows), plot)

    @property
    def is_one_table(self) -> bool:
        """Whether the rows differ only by their series."""
        return not self._facets

    @property
    def intervals(self) -> str:
        """What the intervals of the gains are, which are those of the verdicts."""
        are_joint = any(row.verdict_low < row.effect.low - 1e-12 for row in self.rows)
        return "95% intervals" + " that hold all at once" * are_joint

    def company(self) -> str:
        """Returns a sentence on who the opponents are."""
        if all(row.is_among_equals for row in self.rows):
            return "Each player is among its equals."
        return f"The opponents are {listed(distinct(row.opponents_name for row in self.rows))}."


def is_slight(rows: Sequence[SectionEffect]) -> bool:
    """Returns whether the choice surely matters little in all these rows."""
    return all(max(-row.verdict_low, row.verdict_high) < SLIGHT for row in rows)


def mostly(verdict: str, rows: Sequence[SectionEffect]) -> bool:
    """Returns whether more than half of the rows have this verdict."""
    return 2 * sum(row.verdict == verdict for row in rows) > len(rows)


def best(rows: Sequence[SectionEffect]) -> SectionEffect:
    """Returns the row in which the choice helps most. There must be one in which it helps."""
    return max((row for row in rows if row.verdict == "helps"), key=lambda row: row.effect.value)


def worst(rows: Sequence[SectionEffect]) -> SectionEffect:
    """Returns the row in which the choice hurts most. There must be one in which it hurts."""
    return min((row for row in rows if row.verdict == "hurts"), key=lambda row: row.effect.value)


def amount(row: SectionEffect) -> str:
    """Returns the size of an effect in games in 100, as its bar is labelled."""
    return f"{abs(100 * row.effect.value):.1f}"


def span(clear: Sequence[SectionEffect], rows: Sequence[SectionEffect]) -> str:
    """Returns words such as "0.5 to 4.6", or "up to 4.6" if only some of the rows are clear."""
    by_size = sorted(clear, key=lambda row: abs(row.effect.value))
    if len(clear) < len(rows):
        return f"up to {amount(by_size[-1])}"
    return " to ".join(distinct([amount(by_size[0]), amount(by_size[-1])]))


def _is_unclear(row: SectionEffect) -> bool:
    return row.verdict not in SENSES


def _column(row: SectionEffect) -> Column:
    """Returns a bar with the interval that its verdict rests on, so that the two never seem to disagree."""
    measure = Measure(row.effect.value, row.verdict_low, row.verdict_high).in_percent
    return Column(measure, flagged(in_hundred(row.effect.value, 1), row), _is_unclear(row))


def _reach(rows: Sequence[SectionEffect]) -> float:
    return math.ceil(10 * max(_column(row).measure.reach for row in rows) - 1e-9) / 10


def _outcome(rows: Sequence[SectionEffect]) -> str:
    return "lost" if counts_losses(rows) else "won"


def _counted(row: SectionEffect) -> list[Measure]:
    """Returns the results with the choice and without, in games in 100 as people count them."""
    counted = [[as_counted(row, each) for each in rate] for rate in (row.policy_rate, row.baseline_rate)]
    return [Measure(value, min(ends), max(ends)).in_percent for value, *ends in counted]
