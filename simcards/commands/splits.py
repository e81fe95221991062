"""Splits an effect by something that the tested player was dealt, for `--by`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

import numpy as np

from simcards.commands.effects import (
    DOTS,
    SHORT_VERDICTS,
    SKILLS,
    Arms,
    Effect,
    close_calls,
    effect_dot,
    effect_row,
    noting_close_calls,
)
from simcards.core.arguments import Option
from simcards.core.estimate import Estimate
from simcards.core.game import WIN, Setup, SomeGame
from simcards.core.verdicts import Judge
from simcards.errors import unknown
from simcards.games import description_of
from simcards.players.entrant import Seating
from simcards.report.blocks import Block
from simcards.report.plots import Chart, Dot, Dots
from simcards.report.rows import Cells, Tables, grouped, varies
from simcards.report.showing import Line, flagged, interval, listing
from simcards.report.wording import GAINED, basis, capitalised, in_hundred, percent
from simcards.run.itemised import Stretch, stretches
from simcards.run.plan import GROUPS, turned
from simcards.run.tally import Counts, Tally
from simcards.text import plural

By = Annotated[str | None, Option("COLUMN", "Split the effect by what was dealt, such as trumps_dealt.")]

_FEW_GAMES = 30  # a value that is rarer than this is in the table, but would flatten the chart


def read_by(game: SomeGame, given: object) -> str:
    """Returns the name of a figure of the deal that can split an effect."""
    known = ["seat", *(name for name in description_of(game).DEALT if name != "hand")]
    if (name := str(given).strip().lower().replace("-", "_").replace(" ", "_")) not in known:
        raise unknown(f"{game.name} column to split by", given, known)
    return name


def _values_of(by: str, stretch: Stretch, side: int) -> Counts:
    """Returns a side's value in each deal. Partners' counts are added up."""
    if by == "seat":
        return np.full(len(stretch.numbers), side)
    return np.asarray(stretch.dealt[by][:, side :: stretch.plan.setup.sides].sum(axis=1))


def sums_by_value(
    by: str, setup: Setup, tables: Sequence[Sequence[Seating]], seed: int, deals: int, threads: int
) -> dict[int, Counts]:
    """Returns, for each value that a side was dealt, its games and its scores in each arm, by group of deals.

    `tables` has each arm's seating for each side that is tested.
    """
    sums: dict[int, Counts] = defaultdict(lambda: np.zeros((1 + len(tables), GROUPS), np.int64))
    for stretch in stretches(setup, [seating for arm in tables for seating in arm], seed, deals, threads):
        for side in range(setup.sides):
            values, scores = _values_of(by, stretch, side), [stretch.scores(arm[side])[:, side] for arm in tables]
            for value in np.unique(values).tolist():
                is_its = values == value
                for total, each in zip(sums[value], [np.ones_like(values), *scores], strict=True):
                    np.add.at(total, stretch.numbers[is_its] % GROUPS, each[is_its])
    return dict(sorted(sums.items()))


@dataclass(frozen=True)
class SplitEffect(Effect):
    """An effect in just the games in which the tested player was dealt one thing."""

    table, exported_with = "effects_by", Effect.table
    by: str
    value: int | bool
    share: float  # of the games
    player: str | None = None  # these two are for a theory
    theory: str | None = None

    def cells(self) -> Cells:
        cells = super().cells()
        hidden = ("by", "value", "player", "theory") if self.player is None else ("by", "value")
        return {name: cell for name, cell in cells.items() if name not in hidden} | {self.by: self.value}

    @property
    def case(self) -> str:
        """The value in words, such as "dealt 2 trumps"."""
        if self.by == "seat":
            return f"seat {self.value}"
        noun = description_of(self.setup.game).DEALT[self.by].noun
        if isinstance(self.value, bool):
            return f"{'dealt' if self.value else 'not dealt'} {noun}"
        return f"dealt {plural(self.value, noun)}"

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first, by = rows[0], "seat" if rows[0].by == "seat" else "what was dealt"
        has_fields = varies(row.field for row in rows) and any(row.field != row.player for row in rows)

        def player(row: Self) -> str:
            return SKILLS.get(row.player, row.player) if row.player else ""

        def who(row: Self) -> str:
            words = [player(row), f"{row.players} players", f"against {row.field}" * has_fields]
            return ", ".join(filter(None, words))

        def line(row: Self) -> Line:
            return {
                **({"player": player(row)} if row.player else {}),
                **({"field": row.field} if has_fields else {}),
                "case": row.case,
                "games": percent(row.share, 1),
                "gain": flagged(in_hundred(row.effect.value), row),
                **interval(row.effect, in_hundred),
                "verdict": SHORT_VERDICTS[row.verdict],
            }

        yield noting_close_calls(listing(f"{capitalised(GAINED)}, by {by}", rows, line, with_endings=False), rows)
        shown = [row for row in rows if row.games >= _FEW_GAMES] or rows
        groups: dict[str, list[Dot]] = {
            name: [effect_dot(row.case, row) for row in own] for name, own in grouped(shown, who).items()
        }
        choice = f'"{first.theory}"' if first.theory else first.choice
        yield Chart(
            "effects-by",
            f"The gain from {choice}, by {by}",
            f"{DOTS} {close_calls(shown)}",
            basis(shown),
            Dots(GAINED, groups),
        )


class Split(NamedTuple):
    """The column that effects are split by, and the threads that play their games again for that."""

    by: str
    threads: int

    def effects(
        self, arms: Arms, judge: Judge, tally: Tally, player: str | None = None, theory: str | None = None
    ) -> Iterator[SplitEffect]:
        """Yields a comparison's effect for each value. The verdicts allow for there being several."""
        setup, seatings = tally.plan.setup, arms.seatings(tally.plan.setup)
        tables = [[turned(seating, side) for side in range(setup.sides)] for seating in seatings]
        sums = sums_by_value(self.by, setup, tables, tally.plan.seed, tally.deals, self.threads)
        kind = int if self.by == "seat" else description_of(setup.game).DEALT[self.by].kind
        judge = replace(judge, cells=len(sums))
        for value, (games, *scores) in sums.items():
            policy, baseline = (Estimate.of_ratio(each, WIN * games, games) for each in scores)
            effect = effect_row(tally, arms.labels, policy - baseline, judge, [policy, baseline], seatings)
            count = int(games.sum())
            share, effect = count / effect.games, replace(effect, games=count, deals=min(count, tally.deals))
            yield SplitEffect(**vars(effect), by=self.by, value=kind(value), share=share, player=player, theory=theory)
