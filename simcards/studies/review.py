"""Setting each move of recorded games against the best that the search finds from the mover's view."""

import functools
from itertools import islice

from simcards import cards
from simcards.commands import command
from simcards.compiling.compiler import Entry, compile_entry, words_of
from simcards.compiling.snapshot import Snapshot, digest
from simcards.core import kernel
from simcards.core.game import WIN, SomeGame
from simcards.core.streams import Rng, derive, game_key, stream
from simcards.errors import InputError
from simcards.results.findings import Findings
from simcards.results.measure import Measure
from simcards.results.rows import Tables, distinct
from simcards.results.tables.review import CostlyMove, ReviewedMove
from simcards.results.wording import percent
from simcards.runner.scheduler import Progress
from simcards.runner.workers import map_in_order
from simcards.search.appraisal import Appraisal
from simcards.stats.estimate import interval_of_draws
from simcards.studies.study import rules_in_words
from simcards.table.referee import Records, is_file, referee
from simcards.table.table import Table
from simcards.text import plural

MAX_RECORDS = 2_000
MAX_PLAYOUTS = 1_000_000
_METHOD = (
    "A chance is the mover's share of playouts won, over deals that fit the mover's view; it assumes the search's "
    "quick play from then on. The best move is chosen on one set of deals and measured on another, so a cost can be "
    "negative. Intervals are 95% and cover sampling only."
)


class Review:
    def __init__(self, records: Records, seat: int | None, playouts: int, top: int, seed: int) -> None:
        self._tables = list(islice(referee(records, whole=False), MAX_RECORDS + 1))
        if not self._tables:
            raise InputError("there are no records to review.")
        if len(self._tables) > MAX_RECORDS:
            raise InputError(f"review is limited to {MAX_RECORDS:,} records at a time. Split the file.")
        if seat is not None and not any(seat in range(table.setup.players) for _, table in self._tables):
            raise InputError(f"no record has a seat {seat}. Seats count from 0.")
        self._seat, self._playouts, self._top, self._seed = seat, playouts, top, seed
        self._moves: list[ReviewedMove] = []
        file = records if is_file(records) else "FILE.jsonl"
        self.command = command("review", file=file, seat=seat, playouts=playouts, top=top, seed=seed)
        reviewers = [_reviewer(game).fingerprint for game in distinct(table.setup.game for _, table in self._tables)]
        self.identity = digest(
            seat, playouts, top, seed, reviewers, [(line, each.record()) for line, each in self._tables]
        )

    def run(self, threads: int, progress: Progress) -> None:
        tasks = [functools.partial(self._review_deal, index, *each) for index, each in enumerate(self._tables, 1)]
        for done, moves in enumerate(map_in_order(tasks, threads), 1):
            self._moves += moves
            progress(done, len(tasks))

    def _review_deal(self, record: int, line: int, played: Table) -> list[ReviewedMove]:
        appraiser, policies = _compile_reviewer(played.setup.game), played.deal.policies
        moves = []
        for number, (table, move) in enumerate(played.history(), 1):
            if self._seat not in (None, table.seat):
                continue
            rng, words = stream(derive(game_key(self._seed, 0), number)), words_of(Appraisal())
            appraiser(words_of(table.state), words_of(rng), move, self._playouts, words)
            found = Appraisal.unpack(words.tolist())
            row = ReviewedMove(
                table.setup,
                record,
                line,
                move=number,
                seat=table.seat,
                policy=policies[table.seat] if policies else "",
                hand=cards.show(table.view().hand),
                played=cards.show(move) or "none",
                chance=found.played_total / (WIN * found.samples),
                best=cards.show(found.best) or "none",
                best_chance=found.best_total / (WIN * found.samples),
                cost=_cost(found),
                exact=bool(found.exact),
            )
            moves.append(row)
        return moves

    def findings(self, partial: bool = False) -> Findings:
        costly = sorted((row for row in self._moves if row.is_costly), key=lambda row: -row.cost.value)
        costliest, moves = [CostlyMove(**vars(row)) for row in costly[: self._top]], plural(len(self._moves), "move")
        lead = f"None of {moves} was clearly worse than the best one found."
        if costly:
            worst = costly[0]
            lead = (
                f"{len(costly):,} of {moves} looked worse than the best one found. The costliest is move {worst.move} "
                f"on line {worst.line}: seat {worst.seat} played {worst.played} for a {percent(worst.chance, 0)} "
                f"chance, where {worst.best} gave {percent(worst.best_chance, 0)}."
            )
        return Findings(
            study="review",
            title=f"A review of {plural(len(self._tables), 'recorded deal')}",
            seed=self._seed,
            games=len({row.record for row in self._moves}),
            command=self.command,
            tables=Tables([*self._moves, *costliest], listed=(ReviewedMove, CostlyMove)),
            lead=lead,
            method=[_METHOD],
            rules=rules_in_words(table.setup for _, table in self._tables),
            partial=partial,
        )


def _reviewer(game: SomeGame) -> Snapshot:
    if game.appraise is None:
        raise InputError(f"{game.title} has no search to review its games with.")
    return kernel.specialised(kernel.appraise_move, game, appraise=game.appraise)


@functools.cache
def _compile_reviewer(game: SomeGame) -> Entry:
    return compile_entry(_reviewer(game), (game.state_class, Rng, int, int, Appraisal), f"the {game.title} reviewer")


def _cost(found: Appraisal) -> Measure:
    scale = WIN * found.samples
    cost = (found.best_total - found.played_total) / scale
    if found.exact:
        return Measure(cost, cost, cost)
    return Measure(cost, *interval_of_draws(cost, found.squared_differences / (WIN * scale), found.samples))
