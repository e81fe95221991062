"""Setting each move of recorded games against the best that is found from the mover's view."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from simcards import cards
from simcards.core.game import BaseView, Setup
from simcards.core.streams import derive, game_key
from simcards.games import lookahead_of
from simcards.results.findings import Findings
from simcards.results.measure import Measure
from simcards.results.rows import Tables, distinct, grouped
from simcards.results.tables.review import CostlyMove, ReviewedMove
from simcards.results.wording import fitting
from simcards.runner.playouts import solve
from simcards.runner.scheduler import Progress
from simcards.runner.workers import interruptibly, map_in_order
from simcards.studies.advice import Adviser
from simcards.studies.study import rules_in_words
from simcards.table.table import Table
from simcards.text import plural

DEFAULT_PLAYOUTS = 1_000
_METHOD = (
    "A chance is the mover's share of playouts won, with {}, over deals that fit the mover's view. The best move is "
    "chosen on one set of deals and measured on another; if it then does no better, the played move stands as the "
    "best. Intervals are 95% and cover sampling only."
)

Wanted = Callable[[int, int, int], bool]  # from a record's number, a move's number and its seat


class _Decision(NamedTuple):
    setup: Setup
    record: int
    line: int
    number: int
    policy: str
    view: BaseView
    move: int


class Review:
    def __init__(
        self, tables: Sequence[tuple[int, Table]], advisers: Callable[[Setup], Adviser], playouts: int, seed: int
    ) -> None:
        """`tables` come with their lines."""
        self._tables, self._playouts, self._seed = tables, playouts, seed
        self._advisers = {setup: advisers(setup) for setup in distinct(table.setup for _, table in tables)}
        self._moves: list[ReviewedMove] = []

    def run(self, is_wanted: Wanted, progress: Progress) -> None:
        interruptibly(lambda: [adviser.playouts for adviser in self._advisers.values()])
        threads = min(adviser.threads for adviser in self._advisers.values())
        for row in map_in_order(
            (functools.partial(self._review, each) for each in self._decisions(is_wanted)), threads
        ):
            self._moves.append(row)
            progress(row.record - 1, len(self._tables))
        progress(len(self._tables), len(self._tables))

    def _decisions(self, is_wanted: Wanted) -> Iterator[_Decision]:
        for record, (line, played) in enumerate(self._tables, 1):
            for number, (table, move) in enumerate(played.history(), 1):
                if is_wanted(record, number, table.seat):
                    policy = played.deal.policies[table.seat] if played.deal.policies else ""
                    yield _Decision(played.setup, record, line, number, policy, table.view(), move)

    def _review(self, decision: _Decision) -> ReviewedMove:
        setup, record, line, number, policy, view, move = decision
        dialogue, is_exact = self._advisers[setup].dialogue, lookahead_of(setup.game).is_solvable(view)
        best, chance, cost = self._solved(decision) if is_exact else self._sampled(decision)
        if cost.value <= 0:
            best, cost = move, Measure(0.0, 0.0, 0.0)
        return ReviewedMove(
            setup,
            record,
            line,
            move=number,
            seat=view.seat,
            policy=policy,
            hand=cards.show(view.hand),
            played=cards.show(move) or "none",
            chance=chance,
            best=cards.show(best) or "none",
            best_chance=min(chance + cost.value, 1.0),
            cost=cost,
            exact=is_exact,
            position=dialogue.name_position(view),
            played_action=dialogue.name_move(view, move),
            best_action=dialogue.name_move(view, best),
        )

    def _candidates(self, decision: _Decision) -> list[int]:
        """The played move, and then one of each other kind."""
        adviser = self._advisers[decision.setup]
        moves = [decision.move, *adviser.moves(decision.view)[0]]
        return [first for first, *_ in grouped(moves, adviser.dialogue.likeness).values()]

    def _solved(self, decision: _Decision) -> tuple[int, float, Measure]:
        moves = self._candidates(decision)
        shares = solve(decision.setup.game, decision.view, moves)
        cost = max(shares) - shares[0]
        return moves[shares.index(max(shares))], shares[0], Measure(cost, cost, cost)

    def _sampled(self, decision: _Decision) -> tuple[int, float, Measure]:
        """The best move, and the played one's chance and cost on fresh deals, since a race flatters its winner."""
        playouts, key = self._advisers[decision.setup].playouts, derive(game_key(self._seed, 0), decision.number)
        totals = dict.fromkeys(self._candidates(decision), 0.0)
        rounds = math.ceil(math.log2(len(totals)))
        for stage in range(1, rounds + 1):  # each has an equal share of twice the playouts, and drops the worse half
            count = max(2 * self._playouts // (rounds * len(totals)), 1)
            chances = playouts.chances([decision.view], list(totals), count, derive(key, stage))
            totals = {
                move: total + count * each.value for (move, total), each in zip(totals.items(), chances, strict=True)
            }
            totals = dict(sorted(totals.items(), key=lambda item: -item[1])[: math.ceil(len(totals) / 2)])
        moves = distinct([decision.move, *totals])
        chances = playouts.chances([decision.view], moves, self._playouts, derive(key, 0))
        return moves[-1], chances[0].value, Measure.of_difference(chances[-1] - chances[0])

    def findings(self, top: int, command: str, partial: bool = False) -> Findings:
        listed = set(sorted(self._moves, key=lambda row: row.by_cost)[:top])
        rows = [replace(row, listed=row in listed) for row in self._moves]
        costly = sorted((row for row in rows if row.is_costly), key=lambda row: row.by_cost)
        return Findings(
            study="review",
            title=f"A review of {plural(len(self._tables), 'recorded deal')}",
            seed=self._seed,
            games=len({row.record for row in rows}),
            command=command,
            tables=Tables(
                [*rows, *(CostlyMove(**vars(row)) for row in costly[:top])], listed=(ReviewedMove, CostlyMove)
            ),
            lead=_lead(costly, len(rows)),
            method=[_METHOD.format(next(iter(self._advisers.values())).who_plays_on)],
            rules=rules_in_words(table.setup for _, table in self._tables),
            partial=partial,
        )


def _lead(costly: Sequence[ReviewedMove], moves: int) -> str:
    if not costly:
        return f"None of {plural(moves, 'move')} was clearly worse than the best one found."
    worst = costly[0]
    opening = (
        f"{len(costly):,} of {plural(moves, 'move')} looked worse than the best one found. "
        f"The costliest is move {worst.move} on line {worst.line}"
    )
    choice = f"chose to {worst.played_action} for a chance of {worst.chance:.0%}"
    return fitting(
        f"{opening}: seat {worst.seat} {choice}, where another move gave {worst.best_chance:.0%}.", f"{opening}."
    )
