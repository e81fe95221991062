"""`review` sets each move of recorded games against the best that is found from the mover's view."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, NamedTuple, Self, Unpack

from simcards import cards
from simcards.commands import options as o
from simcards.commands.advise import Adviser, playing_on
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import BaseView, Setup
from simcards.core.inputs import Count
from simcards.core.shell import command
from simcards.core.streams import DEFAULT_SEED, derive, game_key
from simcards.errors import InputError
from simcards.games import lookahead_of
from simcards.jit.snapshot import digest
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block, Paragraph
from simcards.report.findings import Findings
from simcards.report.folder import RunFolder
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Lines, Point
from simcards.report.result import Result
from simcards.report.rows import SetupRow, Tables, distinct, grouped
from simcards.report.wording import basis, fitting, sentence
from simcards.run.executors import interruptibly, map_in_order
from simcards.run.playouts import Position, solve
from simcards.run.run import Run, Running, folder_name
from simcards.run.scheduler import Progress
from simcards.run.study import rules_in_words
from simcards.table.playthrough import Playthrough
from simcards.table.referee import Records, is_file, referee
from simcards.text import plural

MAX_RECORDS = 2_000
DEFAULT_PLAYOUTS = 1_000
_MAX_PLAYOUTS = 1_000_000
_METHOD = (
    "A chance is the mover's share of playouts won, with {0.who_plays_on}. The hidden cards are dealt "
    "{0.how_it_deals}.{0.on_the_match} The best move is chosen on one set of deals and measured on another; if it then "
    "does no better, the played move stands as the best. Intervals are 95% and cover sampling only."
)

Wanted = Callable[[int, int, int], bool]  # from a record's number, a move's number and its seat


def review(
    file: Annotated[Records, Option("FILE", "Game records, as `replay --format json` writes them.")],
    *,
    seat: Annotated[Count | None, Option("N", "Review only this seat's moves.")] = None,
    field: o.PlayingOn = None,
    own: o.Own = None,
    playouts: Annotated[Count, Option("N", "Effort for each move.  [default: 1000]")] = DEFAULT_PLAYOUTS,
    top: Annotated[Count, Option("N", "How many moves to print, costliest first.  [default: 10]")] = 10,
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
        return run.carry_out(Review(tables, advisers, playouts, seed, top, seat, again))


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
    policy: str
    view: BaseView
    move: int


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
    ) -> None:
        self._tables, self._advisers = tables, advisers
        self._playouts, self._seed = playouts, seed
        self._top, self._seat = top, seat
        self._command = command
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
                    policy = played.deal.policies[table.seat] if played.deal.policies else ""
                    yield _Decision(played.setup, record, line, number, policy, table.view(), move)

    def _review(self, decision: _Decision) -> "ReviewedMove":
        setup, record, line, number, policy, view, move = decision
        dialogue = self._advisers[setup].dialogue
        is_exact = lookahead_of(setup.game).is_solvable(view)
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
        """Returns the played move, and then one move of each other kind."""
        adviser = self._advisers[decision.setup]
        moves = [decision.move, *adviser.moves(decision.view)]
        return [first for first, *_ in grouped(moves, adviser.dialogue.likeness).values()]

    def _solved(self, decision: _Decision) -> tuple[int, float, Measure]:
        """Returns the best move, and the played one's exact chance and cost."""
        moves = self._candidates(decision)
        shares = solve(decision.setup.game, decision.view, moves)
        cost = max(shares) - shares[0]
        return moves[shares.index(max(shares))], shares[0], Measure(cost, cost, cost)

    def _sampled(self, decision: _Decision) -> tuple[int, float, Measure]:
        """Returns the best move by successive halving, and the played one's chance and cost.

        Those are measured on fresh deals, since a race flatters its winner.
        """
        playouts, position = self._advisers[decision.setup].playouts, Position.of(decision.view)
        key = derive(game_key(self._seed, 0), decision.number)
        totals = dict.fromkeys(self._candidates(decision), 0.0)
        rounds = math.ceil(math.log2(len(totals)))
        for stage in range(1, rounds + 1):  # each has an equal share of twice the playouts, and drops the worse half
            count = max(2 * self._playouts // (rounds * len(totals)), 1)
            chances = playouts.chances(position, list(totals), count, derive(key, stage))
            totals = {
                move: total + count * each.value for (move, total), each in zip(totals.items(), chances, strict=True)
            }
            totals = dict(sorted(totals.items(), key=lambda item: -item[1])[: math.ceil(len(totals) / 2)])
        moves = distinct([decision.move, *totals])
        chances = playouts.chances(position, moves, self._playouts, derive(key, 0))
        return moves[-1], chances[0].value, Measure.of_difference(chances[-1] - chances[0])

    def findings(self) -> Findings:
        """Returns the findings on the moves that have been weighed."""
        listed = set(sorted(self._moves, key=lambda row: row.by_cost)[: self._top])
        rows = [replace(row, listed=row in listed) for row in self._moves]
        costly = sorted((row for row in rows if row.is_costly), key=lambda row: row.by_cost)
        return Findings(
            study="review",
            title=f"A review of {plural(len(self._tables), 'recorded deal')}",
            seed=self._seed,
            games=len({row.record for row in rows}),
            command=self._command,
            tables=Tables(
                [*rows, *(CostlyMove(**vars(row)) for row in costly[: self._top])], listed=(ReviewedMove, CostlyMove)
            ),
            lead=_lead(costly, len(rows)),
            method=[_METHOD.format(next(iter(self._advisers.values())))],
            rules=rules_in_words(table.setup for _, table in self._tables),
        )


@dataclass(frozen=True)
class ReviewedMove(SetupRow):
    """A recorded move beside the best one that was found."""

    table = "moves"
    record: int
    line: int
    move: int
    seat: int
    policy: str
    hand: str
    played: str
    chance: float
    best: str
    best_chance: float
    cost: Measure
    exact: bool
    position: str = ""
    played_action: str = ""  # the two moves in words
    best_action: str = ""
    listed: bool = False  # it is among the --top costliest, clearly costly or not

    @property
    def is_costly(self) -> bool:
        return self.cost.low > 0

    @property
    def by_cost(self) -> tuple[bool, float]:
        """A sort key that puts the clearly costly moves first."""
        return not self.is_costly, -self.cost.value

    @property
    def in_words(self) -> str:
        """What the mover held, faced and did, in a few sentences."""
        held = ", ".join(filter(None, [f"hand {self.hand}", self.position]))
        done = f"{sentence(held)} Chosen: {self.played_action or self.played} ({self.chance:.0%})"
        if self.best_chance <= self.chance:
            return f"{done}, and nothing was found to be better."
        ends = "exact" if self.exact else f"{100 * self.cost.low:.0f} to {100 * self.cost.high:.0f}"
        label = "Best" if self.is_costly else "Perhaps better"
        better = f"{label}: {self.best_action or self.best} ({self.best_chance:.0%})"
        return f"{done}. {better}. Cost: {100 * self.cost.value:.0f} in 100 ({ends})."

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        # A review of format 1 marks none.
        listed: Sequence[ReviewedMove] = sorted((row for row in rows if row.listed), key=lambda row: row.by_cost)
        for row in listed or tables[CostlyMove]:
            mover = f"seat {row.seat} ({row.policy})" if row.policy else f"seat {row.seat}"
            yield Paragraph(f"Line {row.line:,}, move {row.move:,}, {mover}. {row.in_words}")
        worst = next(iter(tables[CostlyMove]), None)
        yield _chances([row for row in rows if row.record == (worst or rows[0]).record], worst)


class CostlyMove(ReviewedMove):
    """One of the costliest moves that were clearly worse than the best."""

    table = "costliest"

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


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


def _chances(rows: Sequence[ReviewedMove], worst: ReviewedMove | None) -> Chart:
    """Returns the chart of one record's chances, move by move."""
    title = "No move was clearly worse than the best one found"
    if worst:
        loss = f"{plural(round(100 * worst.cost.value), 'win')} in 100"
        title = f"The costliest move is number {worst.move}: seat {worst.seat} gave up {loss}"
    subtitle = (
        f"The record on line {rows[0].line}. Each mover's chance from their own view; "
        "a stem rises to that of a better move."
    )
    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: row.seat):
        point = Point(row.move, Measure(100 * row.chance), stem_to=100 * row.best_chance if row.is_costly else None)
        lines.setdefault(f"seat {row.seat} {row.policy}".strip(), []).append(point)
    plot = Lines("move", "chance of winning (%)", lines, y_limits=(-3, 103))
    return Chart(ReviewedMove.table, title, subtitle, basis(rows), plot)
