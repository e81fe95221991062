"""A plan in machine code: its game's kernel, and its lineups as addresses of compiled policies."""

import functools
import time

import numpy as np

from simcards.compiling.addresses import FAILED
from simcards.compiling.compiler import Entry, compile_entry, toolchain_digest, words_of
from simcards.compiling.snapshot import Snapshot, digest, take_snapshot
from simcards.compiling.structs import Words
from simcards.core import kernel
from simcards.core.game import SomeGame
from simcards.games import description_of
from simcards.players.compiled import CompiledPlayer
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
                count=deals,
                lineups=len(lineups),
                groups=len(counts),
                group_size=rows * columns,
                describe=self.plan.describe,
            )
        )
        # The padding keeps two threads' states off one cache line.
        state = np.pad(np.array(self._state, np.int64), 16)[16:]
        started = time.perf_counter()
        failed = self._kernel(state, chunk, lineups, counts) == FAILED
        seconds, after = time.perf_counter() - started, kernel.Chunk.unpack(chunk.tolist())
        return Played(counts, seconds, Failure(after.failed_number, after.failed_lineup) if failed else None)


def _kernel_snapshot(game: SomeGame) -> Snapshot:
    description = description_of(game)
    return kernel.specialised(kernel.play_chunk, game, Counts=description.Counts, count_deal=description.count_deal)


@functools.cache
def _compile_kernel(game: SomeGame) -> Entry:
    arguments = (game.state_class, kernel.Chunk, Words, Words)
    return compile_entry(_kernel_snapshot(game), arguments, f"the {game.title} engine")


@functools.cache
def engine_digest(game: SomeGame) -> str:
    """Changes with any edit that could change how a game is dealt, played, shown to a policy or tallied."""
    return digest(_kernel_snapshot(game).fingerprint, take_snapshot(game.view).fingerprint, toolchain_digest())
