"""The memory that a chunk is played in. Another thread or process reads from it whose move it is."""

import numpy as np

from simcards.core import kernel
from simcards.players.fouls import EntrantError, Turn
from simcards.players.hosting import Memory, fresh_memory, memory_size, running_seat
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import Failure, Played

_PADDING = 16  # words, which keep two threads' boards off one cache line


class Board:
    def __init__(self, plan: Plan, words: Memory | None = None) -> None:
        self._plan, start = plan, _PADDING + kernel.Chunk.size
        end = start + memory_size(plan.setup.game)
        words = np.zeros(end + _PADDING, np.int64) if words is None else words
        self.chunk, self.memory = words[_PADDING:start], words[start:end]

    def set_up(self, first: int, deals: int) -> None:
        plan, (_, rows, columns) = self._plan, self._plan.shape
        self.chunk[:] = kernel.Chunk(
            seed=plan.seed,
            first=first,
            number=first,
            count=deals,
            lineups=len(plan.lineups),
            groups=min(deals, GROUPS),
            group_size=rows * columns,
            describe=plan.describe,
        ).pack()
        self.memory[:] = fresh_memory(plan.setup)

    def progress(self) -> object:
        return self.chunk.tobytes(), self.memory.tobytes()

    def turn(self) -> Turn:
        game, reached = self._plan.setup.game, kernel.Chunk.unpack(self.chunk.tolist())
        (state, seat), seating = running_seat(game, self.memory), list(self._plan.lineups)[reached.lineup]
        unit = "match" if game.matches and game.matches.match_score(state) else "deal"
        return Turn(seating[seat], f"{unit} {reached.number}, seat {seat}", game.view(state, seat))

    def failure(self, error: EntrantError | None) -> Failure:
        reached = kernel.Chunk.unpack(self.chunk.tolist())
        return Failure(reached.number, reached.lineup, error)

    def halted(self, error: EntrantError) -> Played:
        return Played(np.zeros((0, *self._plan.shape[1:]), np.int64), 0, self.failure(error))
