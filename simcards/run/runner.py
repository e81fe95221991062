"""A plan made ready to play. The scheduler, clusters, `check` and pacing know nothing else of how policies run."""

import functools
import time
from typing import NamedTuple

import numpy as np

from simcards import jit
from simcards.core import kernel, turns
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
from simcards.players.worker import Memory, game_words
from simcards.run.plan import GROUPS, Plan
from simcards.run.tally import Counts


class ChunkFailure(NamedTuple):
    """The game in which a policy gave no legal move, or none at all."""

    number: int
    lineup: int  # an index into the plan's
    turn: Turn
    error: EntrantError | None  # without one, the game has to be played again to see what went wrong


class ChunkResult(NamedTuple):
    """The counts of a chunk of deals, the time that it took, and any failure that ended it."""

    counts: Counts  # its i-th deal is in group i % GROUPS
    seconds: float
    failure: ChunkFailure | None


class PlanRunner:
    """A plan whose players are ready to play. Making one may compile them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        copies = (each for seating in plan.seatings for each in with_copy_numbers(seating))
        self._kernel = Remote(functools.partial(_Kernel, plan), plan.setup, copies)

    def play(self, first: int, deals: int) -> ChunkResult:
        """Returns the counts of every lineup on these deals, up to any failure. It is safe for threads."""
        seen: list[ChunkFailure] = []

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
        self._plan = plan
        columns, seats = plan.shape[2], range(plan.setup.players)
        results = [
            turns.Lineup(row=row * columns, positions=[(seat - turned_by) % len(seats) for seat in seats])
            for row, turned_by in plan.lineups.values()
        ]
        self._seats = Seats(plan.setup, list(plan.lineups), results)
        self._entry = _compile(plan.setup.game)

    def play(self, first: int, deals: int) -> ChunkResult:
        plan = self._plan
        _, rows, columns = plan.shape
        groups = deals if plan.itemise else min(deals, GROUPS)
        memory = GameMemory(plan.setup, game_words(is_watched=self._seats.has_users_code))
        memory.clear()
        memory.assign(
            kernel.Chunk(
                seed=plan.seed,
                first=first,
                number=first,
                count=deals,
                lineups=len(plan.lineups),
                groups=groups,
                group_size=rows * columns,
                detail=kernel.ITEMISED if plan.itemise else kernel.DESCRIBED if plan.describe else kernel.PLAIN,
                references=plan.turns(plan.seatings[0]) * plan.is_twinned,
            )
        )
        counts = np.zeros((groups, rows, columns), np.int64)
        room = np.empty(kernel.room_for(len(plan.lineups), plan.setup.game.state_class.size), np.int64)
        host = RelayHost(self._seats, memory)
        started = time.perf_counter()
        status = self._entry(memory.memory, memory.job, self._seats.lineups, counts, room)
        seconds = time.perf_counter() - started
        if status != FAILED:
            return ChunkResult(counts, seconds, None)
        failure = _failure(plan, memory)
        if cause := host.failure():
            failure = failure._replace(error=failure.turn.error(cause))
        return ChunkResult(counts, seconds, failure)


def _failure(plan: Plan, memory: GameMemory) -> ChunkFailure:
    """Returns the game and the turn at which the kernel stopped."""
    game, reached = plan.setup.game, memory.progress(kernel.Chunk)
    state, seat = memory.running_seat()
    seatings = list(plan.lineups)
    unit = "match" if game.matches and game.matches.match_score(state) else "deal"
    turn = Turn(seatings[reached.lineup][seat].label, f"{unit} {reached.number}, seat {seat}", game.view(state, seat))
    return ChunkFailure(reached.number, reached.lineup, turn, None)


@functools.cache
def _compile(game: SomeGame) -> Entry:
    description = description_of(game)
    parts = {"Counts": description.Counts, "count_deal": description.count_deal, "ended": description.ended}
    snapshot = turns.specialised(kernel.play_chunk, game, **parts)
    return jit.compile_entry(
        snapshot, (game.state_class, kernel.Chunk, Words, Words, Words), f"the {game.title} engine"
    )
