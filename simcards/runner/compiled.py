"""A plan in machine code: its game's kernel, and its lineups as addresses of compiled policies."""

import functools
import time

import numpy as np

from simcards.compiling.addresses import FAILED
from simcards.compiling.compiler import Entry, compile_entry
from simcards.compiling.structs import Words
from simcards.core import kernel
from simcards.core.game import SomeGame
from simcards.games import description_of
from simcards.players.fouls import Halted
from simcards.players.hosting import Host, Seats
from simcards.players.player import player_for
from simcards.players.watching import watch
from simcards.runner.board import Board
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import Played


class CompiledProgram:
    """It plays in this process."""

    def __init__(self, plan: Plan) -> None:
        self.plan, columns = plan, plan.shape[2]
        players = {entrant: player_for(plan.setup, entrant) for entrant in plan.entrants}
        tables = [[players[entrant] for entrant in seating] for seating in plan.lineups]
        seats = range(plan.setup.players)
        results = [
            kernel.Lineup(row=row * columns, positions=[(seat - turned_by) % len(seats) for seat in seats])
            for row, turned_by in plan.lineups.values()
        ]
        self._entrants, self._seats = list(players), Seats(plan.setup.game, tables, results)
        self._kernel = _compile_kernel(plan.setup.game)

    def play(self, first: int, deals: int) -> Played:
        board = Board(self.plan)
        board.set_up(first, deals)
        try:
            return watch(functools.partial(self.play_on, board, deals), board.progress, board.turn, self._entrants)
        except Halted as halted:
            return board.halted(halted)

    def play_on(self, board: Board, deals: int) -> Played:
        """In this thread, with nobody watching, on a board that is set up."""
        counts = np.zeros((min(deals, GROUPS), *self.plan.shape[1:]), np.int64)
        host, started = Host(self._seats, board.memory), time.perf_counter()
        outcome = self._kernel(board.memory, board.chunk, self._seats.lineups, counts)
        seconds = time.perf_counter() - started
        if outcome != FAILED:
            return Played(counts, seconds, None)
        foul = host.foul()
        return Played(counts, seconds, board.failure(board.turn().error(foul) if foul else None))


@functools.cache
def _compile_kernel(game: SomeGame) -> Entry:
    description = description_of(game)
    snapshot = kernel.specialised(kernel.play_chunk, game, Counts=description.Counts, count_deal=description.count_deal)
    return compile_entry(snapshot, (game.state_class, kernel.Chunk, Words, Words), f"the {game.title} engine")
