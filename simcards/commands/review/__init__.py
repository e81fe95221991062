"""`review` sets each move of recorded games against the best that is found from the mover's view."""

import functools
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple, Unpack

from simcards import cards
from simcards.commands import options as o
from simcards.commands.adviser import Adviser, playing_on
from simcards.commands.reasons import if_decided, why_better
from simcards.commands.review.rows import (
    GRADES,
    NO_CARDS,
    CostlyMove,
    ErrorRate,
    ReviewedMove,
    ShownDeal,
    grade_of,
    lead,
)
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import BaseView, Setup
from simcards.core.inputs import Count
from simcards.core.shell import command, with_options
from simcards.core.streams import DEFAULT_SEED, derive, game_key
from simcards.errors import InputError
from simcards.files import replace_file
from simcards.games import lookahead_of
from simcards.jit.snapshot import digest
from simcards.players.entrant import Entrant
from simcards.report.findings import Findings
from simcards.report.folder import RunFolder
from simcards.report.look import Look
from simcards.report.measure import Measure
from simcards.report.result import Result, findings_of
from simcards.report.rows import Tables, distinct, grouped
from simcards.run.executors import interruptibly, map_in_order
from simcards.run.playouts import Position, Weighed, solve
from simcards.run.run import Run, Running, folder_name
from simcards.run.scheduler import Progress
from simcards.run.study import rules_in_words
from simcards.table.playthrough import Playthrough
from simcards.table.referee import Records, is_file, referee
from simcards.text import plural

MAX_RECORDS = 2_000
DEFAULT_PLAYOUTS = 1_000
MOST_SHOWN = 20  # deals on a page
_MAX_PLAYOUTS, _PAGE_PLAYOUTS = 1_000_000, 400
_TOP = 10
_METHOD = (
    "A chance is the mover's share of playouts won, with {0.who_plays_on}. The hidden cards are dealt "
    "{0.how_it_deals}.{0.on_the_match} The best move is chosen on one set of deals and measured on another; if it then "
    "does no better, the played move stands as the best. Intervals are 95% and cover sampling only."
)

TABLES = (ReviewedMove, ErrorRate, CostlyMove, ShownDeal)

Wanted = Callable[[int, int, int], bool]  # from a record's number, a move's number and its seat


def review(
    file: Annotated[Records, Option("FILE", "Game records, as `replay --format json` writes them.")],
    *,
    seat: Annotated[Count | None, Option("N", "Review only this seat's moves.")] = None,
    field: o.PlayingOn = None,
    own: o.Own = None,
    playouts: Annotated[Count, Option("N", "Effort for each move.  [default: 1000]")] = DEFAULT_PLAYOUTS,
    top: Annotated[Count, Option("N", "How many mistakes to print, costliest first.  [default: 10]")] = _TOP,
    seed: o.Seed = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Gives the mover's chance of winning for each move of some records, beside that of the best move found."""
    with Run(running) as run:
        seed, top = inputs.read_seed(seed), inputs.read_count(top, "--top")
        playouts = inputs.read_count(playouts, "--playouts", least=10, most=_MAX_PLAYOUTS)
        if running.get("cluster") is not None:
            raise InputError("review runs on this machine only. Leave out the cluster.")
        seat = None if seat is None else inputs.read_count(seat, "--seat", least=0)
        tables = _read_records(file, seat)
        setups = distinct(table.setup for _, table in tables)
        playing = {game: playing_on(game, field, own, run) for game in distinct(setup.game for setup in setups)}
        advisers = {setup: Adviser(setup, *playing[setup.game], run.jobs) for setup in setups}
        first_field, first_own = playing[setups[0].game]
        again = command(
            "review",
            file=file if is_file(file) else "FILE.jsonl",
            seat=seat,
            field=first_field.spec if field else None,
            own=first_own.spec if own else None,
            playouts=playouts,
            top=top,
            seed=seed,
        )
        run.try_policies((each, setup) for setup in setups for each in playing[setup.game])
        return run.carry_out(Review(tables, advisers, playouts, seed, top, seat, again, _retry_from(file)))


def _read_records(records: Records, seat: int | None) -> list[tuple[int, Playthrough]]:
    """Returns each record's line in the file, and its game."""
    tables = list(islice(referee(records, whole=False), MAX_RECORDS + 1))
    if not tables:
        raise InputError("there are no records to review.")
    if len(tables) > MAX_RECORDS:
        raise InputError(f"review is limited to {MAX_RECORDS:,} records at a time. Split the file.")
    if seat is not None and not any(seat in range(table.setup.players) for _, table in tables):
        raise InputError(f"no record has a seat {seat}. Seats count from 0.")
    return tables


class _Decision(NamedTuple):
    """A recorded move, and what the mover saw."""

    setup: Setup
    record: int
    line: int
    number: int
    names: Sequence[str]  # of the players, if the record has them
    view: BaseView
    move: int


class _Judged(NamedTuple):
    """The best move that was found, and the played one's chance and cost."""

    best: int
    chance: float
    cost: Measure
    weighed: Sequence[Weighed]  # the best move's playouts and the played one's, if there are any


class Review:
    """The work of `review`. It keeps no checkpoint, and so always starts afresh."""

    def __init__(
        self,
        tables: Sequence[tuple[int, Playthrough]],  # each with its line in the file
        advisers: Mapping[Setup, Adviser],
        playouts: int,
        seed: int,
        top: int,
        seat: int | None = None,
        command: str = "",
        retry: str = "",
    ) -> None:
        self._tables, self._advisers = tables, advisers
        self._playouts, self._seed = playouts, seed
        self._top, self._seat = top, seat
        self._command, self._retry = command, retry
        self._moves: list[ReviewedMove] = []

    @property
    def name(self) -> str:
        return folder_name("review", "", self.identity)

    @functools.cached_property
    def identity(self) -> str:
        policies = [(each.field.identity, each.own.identity) for each in self._advisers.values()]
        records = [(line, table.record()) for line, table in self._tables]
        return digest("review", self._seat, self._playouts, self._top, self._seed, policies, records)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        return []

    def perform(self, run: Run) -> Findings:
        run.write_plan("review", self._command)
        self.weigh(lambda record, number, mover: self._seat in (None, mover), run.progress)
        run.check_memories()
        return self.findings()

    def save(self, run: Run, cause: BaseException) -> None:
        pass

    def so_far(self) -> Findings:
        return replace(self.findings(), partial=True)

    def weigh(self, is_wanted: Wanted, progress: Progress) -> None:
        """Reviews the wanted moves, and keeps a row for each."""
        interruptibly(lambda: [adviser.playouts for adviser in self._advisers.values()])
        threads = min(adviser.threads for adviser in self._advisers.values())
        tasks = (functools.partial(self._review, each) for each in self._decisions(is_wanted))
        for row in map_in_order(tasks, threads):
            self._moves.append(row)
            progress(row.record - 1, len(self._tables))
        progress(len(self._tables), len(self._tables))

    def _decisions(self, is_wanted: Wanted) -> Iterator[_Decision]:
        for record, (line, played) in enumerate(self._tables, 1):
            for number, (table, move) in enumerate(played.history(), 1):
                if is_wanted(record, number, table.seat):
                    yield _Decision(played.setup, record, line, number, played.deal.policies, table.view(), move)

    def _review(self, decision: _Decision) -> ReviewedMove:
        setup, record, line, number, names, view, move = decision
        dialogue, moves = self._advisers[setup].dialogue, self._candidates(decision)
        is_exact = lookahead_of(setup.game).is_solvable(view)
        best, chance, measured, weighed = (self._solved if is_exact else self._sampled)(decision, moves)
        best, cost = (best, measured) if measured.value > 0 else (move, Measure(0.0, 0.0, 0.0))
        best_chance, grade = min(chance + cost.value, 1.0), grade_of(cost)
        decided = if_decided(best_chance, chance)
        if grade:
            why = why_better(setup, view, *weighed) if weighed else ""
        elif not moves[1:]:
            why = "There was no other move."
        elif decided:
            why = f"The game is as good as {decided}."
        elif best == move:
            why = "Nothing better was found."
        elif cost.value < GRADES["slip"]:
            why = f"It is a near tie whether you do that or {dialogue.name_move(view, best)}."
        else:
            why = f"It may be better to {dialogue.name_move(view, best)}, but the playouts are too few to tell."
        return ReviewedMove(
            setup,
            record,
            line,
            move=number,
            seat=view.seat,
            policy=names[view.seat] if names else "",
            hand=cards.show(view.hand),
            played=cards.show(move) or NO_CARDS,
            chance=chance,
            best=cards.show(best) or NO_CARDS,
            best_chance=best_chance,
            cost=cost,
            exact=is_exact,
            position=" ".join(dialogue.show_table(view, ())),
            played_action=dialogue.name_move(view, move),
            best_action=dialogue.name_move(view, best),
            grade=grade,
            why=why or "Perfect play tells them apart.",
            error=measured.value if moves[1:] and not decided else None,
            error_reach=measured.reach,
            retry=with_options(self._retry, line=line, move=number) if grade and self._retry else "",
        )

    def _candidates(self, decision: _Decision) -> list[int]:
        """Returns the played move, and then one move of each other kind."""
        adviser = self._advisers[decision.setup]
        moves = [decision.move, *adviser.moves(decision.view)]
        return [first for first, *_ in grouped(moves, adviser.dialogue.likeness).values()]

    def _solved(self, decision: _Decision, moves: Sequence[int]) -> _Judged:
        shares = solve(decision.setup.game, decision.view, moves)
        best, cost = moves[shares.index(max(shares))], max(shares) - shares[0]
        compared = distinct([best, decision.move])
        weighed = self._advisers[decision.setup].for_reasons(Position.of(decision.view), compared, decision.number)
        return _Judged(best, shares[0], Measure(cost, cost, cost), weighed)

    def _sampled(self, decision: _Decision, moves: Sequence[int]) -> _Judged:
        """Finds the best move by successive halving. It is measured on fresh deals, as a race flatters its winner."""
        playouts, position = self._advisers[decision.setup].playouts, Position.of(decision.view)
        key = derive(game_key(self._seed, 0), decision.number)
        totals = dict.fromkeys(moves, 0.0)
        rounds = math.ceil(math.log2(len(totals)))
        for stage in range(1, rounds + 1):  # each has an equal share of twice the playouts, and drops the worse half
            count = max(2 * self._playouts // (rounds * len(totals)), 1)
            for each in playouts.weigh(position, list(totals), count, derive(key, stage)):
                totals[each.move] += count * each.chance.value
            totals = dict(sorted(totals.items(), key=lambda item: -item[1])[: math.ceil(len(totals) / 2)])
        weighed = playouts.weigh(position, distinct([*totals, decision.move]), self._playouts, derive(key, 0))
        best, played = weighed[0], weighed[-1]
        return _Judged(best.move, played.chance.value, Measure.of_difference(best.chance - played.chance), weighed)

    def _shown(self, mistakes: Sequence[ReviewedMove]) -> Iterator[ShownDeal]:
        """Yields the deals with the costliest mistakes, or else the first ones."""
        numbers = distinct([*(row.record for row in mistakes), *range(1, len(self._tables) + 1)])
        for number in sorted(numbers[:MOST_SHOWN]):
            line, table = self._tables[number - 1]
            eyes = self._seat if self._seat in range(table.setup.players) else None
            yield ShownDeal(number, line, eyes, json.dumps(table.record()))

    def findings(self) -> Findings:
        """Returns the findings on the moves that have been weighed."""
        mistakes = sorted((row for row in self._moves if row.grade), key=lambda row: -row.cost.value)
        costliest = [replace(CostlyMove(**vars(row)), listed=True) for row in mistakes[: self._top]]
        listed = {(row.record, row.move) for row in costliest}
        rows = [replace(row, listed=(row.record, row.move) in listed) for row in self._moves]
        return Findings(
            study="review",
            title=f"A review of {plural(len(self._tables), 'recorded deal')}",
            seed=self._seed,
            games=len({row.record for row in rows}),
            command=self._command,
            tables=Tables([*rows, *costliest, *ErrorRate.of(rows), *self._shown(mistakes)], listed=TABLES),
            lead=lead(rows),
            method=[_METHOD.format(next(iter(self._advisers.values())))],
            rules=rules_in_words(table.setup for _, table in self._tables),
        )


def write_page(tables: Sequence[tuple[int, Playthrough]], path: Path, file: str | None) -> None:
    """Reviews some deals quickly, and writes the page that shows them. `file` has their records, if one does."""
    from simcards.report.page import as_page

    with Run({}) as run:
        setups = distinct(table.setup for _, table in tables)
        advisers = {setup: Adviser(setup, *playing_on(setup.game, None, None, run), run.jobs) for setup in setups}
        work = Review(tables, advisers, _PAGE_PLAYOUTS, DEFAULT_SEED, _TOP, retry=_retry_from(file))
        findings = findings_of(run.carry_out(work))
    try:
        replace_file(path, as_page(findings, Look()))
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}. Choose another with --page.") from None


def _retry_from(file: Records | None) -> str:
    """Returns the command that plays on from a record of this file, as far as that goes."""
    return command("play", file=file) if file is not None and is_file(file) and str(file) != "-" else ""
