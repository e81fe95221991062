"""A plan made ready to play. The scheduler, clusters, `check` and pacing know nothing else of how policies run."""

import functools
import time
from typing import NamedTuple

import numpy as np

from simcards import jit
from simcards.core import kernel
from simcards.core.game import SomeGame
from simcards.games import description_of
from simcards.jit.addresses import FAILED
from simcards.jit.entries import Entry
from simcards.jit.structs import Words
from simcards.players.entrant import with_copy_numbers
from simcards.players.failures import EntrantError, Turn, WorkerLost
from simcards.players.game_memory import GameMemory
from simcards.players.hosting import RelayHost, Seats
from simcards.players.remote import Remote
from simcards.players.worker import Memory, board_words
from simcards.run.plan import GROUPS, Plan
from simcards.run.tally import Counts


class Failure(NamedTuple):
    """The game in which a policy gave no legal move, or none at all."""

    number: int
    lineup: int  # an index into the plan's
    turn: Turn
    error: EntrantError | None  # without one, the game has to be played again to see what went wrong


class ChunkResult(NamedTuple):
    """What came of a chunk."""

    counts: Counts  # its i-th deal is in group i % GROUPS
    seconds: float
    failure: Failure | None


class PlanRunner:
    """Making one gets the plan's players ready, which may mean compiling them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        copies = (each for seating in plan.seatings for each in with_copy_numbers(seating))
        self._kernel = Remote(functools.partial(_Kernel, plan), plan.setup, copies)

    def play(self, first: int, deals: int) -> ChunkResult:
        """Plays every lineup on these deals, up to any failure. Several threads may call it at once."""
        seen: list[Failure] = []

        def turn(boards: Memory) -> Turn:
            seen.append(_failure(self.plan, GameMemory(self.plan.setup, boards[0])))
            return seen[-1].turn

        try:
            return self._kernel.call(_Kernel.play, first, deals, turn=turn)
        except WorkerLost as error:
            return ChunkResult(np.zeros((0, *self.plan.shape[1:]), np.int64), 0, seen[-1]._replace(error=error))


class _Kernel:
    """A plan in machine code: its game's kernel, and its lineups as the addresses of compiled policies."""

    def __init__(self, plan: Plan) -> None:
        self._plan, columns, seats = plan, plan.shape[2], range(plan.setup.players)
        results = [
            kernel.Lineup(row=row * columns, positions=[(seat - turned_by) % len(seats) for seat in seats])
            for row, turned_by in plan.lineups.values()
        ]
        self._seats, self._entry = Seats(plan.setup, list(plan.lineups), results), _compile(plan.setup.game)

    def play(self, first: int, deals: int) -> ChunkResult:
        plan, (_, rows, columns) = self._plan, self._plan.shape
        board = GameMemory(plan.setup, board_words(is_watched=self._seats.has_users_code))
        board.clear()
        board.assign(
            kernel.Chunk(
                seed=plan.seed,
                first=first,
                number=first,
                count=deals,
                lineups=len(plan.lineups),
                groups=min(deals, GROUPS),
                group_size=rows * columns,
                describe=plan.describe,
                references=plan.turns(plan.seatings[0]) * plan.is_twinned,
            )
        )
        counts = np.zeros((min(deals, GROUPS), rows, columns), np.int64)
        host, started = RelayHost(self._seats, board), time.perf_counter()
        outcome = self._entry(board.memory, board.job, self._seats.lineups, counts)
        seconds = time.perf_counter() - started
        if outcome != FAILED:
            return ChunkResult(counts, seconds, None)
        foul, failure = host.foul(), _failure(plan, board)
        return ChunkResult(counts, seconds, failure._replace(error=failure.turn.error(foul) if foul else None))


def _failure(plan: Plan, board: GameMemory) -> Failure:
    game, reached = plan.setup.game, board.progress(kernel.Chunk)
    (state, seat), seatings = board.running_seat(), list(plan.lineups)
    unit = "match" if game.matches and game.matches.match_score(state) else "deal"
    turn = Turn(seatings[reached.lineup][seat].label, f"{unit} {reached.number}, seat {seat}", game.view(state, seat))
    return Failure(reached.number, reached.lineup, turn, None)


@functools.cache
def _compile(game: SomeGame) -> Entry:
    description = description_of(game)
    snapshot = kernel.specialised(kernel.play_chunk, game, Counts=description.Counts, count_deal=description.count_deal)
    return jit.compile_entry(snapshot, (game.state_class, kernel.Chunk, Words, Words), f"the {game.title} engine")
