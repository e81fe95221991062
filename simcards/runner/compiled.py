"""A plan in machine code: its game's kernel, and its lineups as addresses of compiled policies."""

import functools
import time
from collections.abc import Sequence

import numpy as np

from simcards.compiling.addresses import FAILED
from simcards.compiling.compiler import Entry, compile_entry, words_of
from simcards.compiling.structs import Words
from simcards.core import kernel
from simcards.core.game import SomeGame
from simcards.games import description_of
from simcards.players.compiled import CompiledPlayer
from simcards.players.watching import Halted, Turn, watch
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import Failure, Played
from simcards.runner.tally import Counts


class CompiledProgram:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._players = {entrant: CompiledPlayer(plan.setup.game, entrant) for entrant in plan.entrants}
        self._kernel = _compile_kernel(plan.setup.game)
        self._state = plan.setup.new_state().pack()

    @functools.cached_property
    def _lineups(self) -> Counts:
        lineups = [
            kernel.Lineup(
                row=row * self.plan.shape[2],
                positions=[(seat - turned_by) % len(seating) for seat in range(len(seating))],
                entries=[self._players[entrant].address for entrant in seating],
                parameters=[self._players[entrant].parameters_address for entrant in seating],
            )
            for seating, (row, turned_by) in self.plan.lineups.items()
        ]
        return np.array([lineup.pack() for lineup in lineups], np.int64)

    def play(self, first: int, deals: int) -> Played:
        _, rows, columns = self.plan.shape
        counts, lineups = np.zeros((min(deals, GROUPS), rows, columns), np.int64), self._lineups
        chunk = words_of(
            kernel.Chunk(
                seed=self.plan.seed,
                first=first,
                number=first,
                count=deals,
                lineups=len(lineups),
                groups=len(counts),
                group_size=rows * columns,
                describe=self.plan.describe,
            )
        )
        # The padding keeps two threads' states off one cache line.
        state = np.pad(np.array(self._state, np.int64), 16)[16:]

        def run() -> tuple[int, float]:
            started = time.perf_counter()
            return self._kernel(state, chunk, lineups, counts), time.perf_counter() - started

        try:
            outcome, seconds = watch(
                run, lambda: (chunk.tobytes(), state.tobytes()), lambda: self._turn(chunk, state), self._players
            )
            halt = ""
        except Halted as halted:
            outcome, seconds, halt = FAILED, 0, str(halted)
        reached = kernel.Chunk.unpack(chunk)
        return Played(counts, seconds, Failure(reached.number, reached.lineup, halt) if outcome == FAILED else None)

    def _turn(self, chunk: Sequence[int], words: Counts) -> Turn:
        """Read from the memory that the kernel is playing in."""
        game, reached = self.plan.setup.game, kernel.Chunk.unpack(chunk)
        state, seating = game.state_class.unpack(words.tolist()), list(self.plan.lineups)[reached.lineup]
        unit = "match" if game.matches and game.matches.match_score(state) else "deal"
        return Turn(seating[state.seat], f"{unit} {reached.number}, seat {state.seat}", game.view(state, state.seat))


@functools.cache
def _compile_kernel(game: SomeGame) -> Entry:
    description = description_of(game)
    snapshot = kernel.specialised(kernel.play_chunk, game, Counts=description.Counts, count_deal=description.count_deal)
    return compile_entry(snapshot, (game.state_class, kernel.Chunk, Words, Words), f"the {game.title} engine")
