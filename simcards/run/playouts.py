"""Weighs the moves of a position, from a view alone."""

import functools
from collections.abc import Sequence

import numpy as np

from simcards import jit
from simcards.ai import appraisal
from simcards.ai.appraisal import PlayoutBatch
from simcards.ai.endgame import make_best_move
from simcards.core.estimate import Estimate
from simcards.core.game import WIN, BaseState, BaseView, Setup, SomeGame
from simcards.core.streams import Rng
from simcards.core.turns import Lineup, TurnContext, specialised
from simcards.games import lookahead_of
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Words
from simcards.players.deal_runner import DealRunner, DealSeating
from simcards.players.entrant import Entrant
from simcards.players.remote import Remote
from simcards.players.views import view_words
from simcards.run.executors import map_in_order
from simcards.run.plan import GROUPS
from simcards.run.tally import Counts, group_sizes


class Playouts:
    """Games played out from a view, with `own` in the mover's seat and `field` in the others."""

    def __init__(self, setup: Setup, field: Entrant, own: Entrant) -> None:
        seats = range(setup.players)
        tables = ([own if seat == mover else field for seat in seats] for mover in seats)
        self._setup = setup
        self._seated = [DealSeating(setup, each, PlayoutBatch, "playout {}") for each in tables]
        self._kernel = Remote(functools.partial(_Kernel, self._seated), setup, self._seated[0].copies)

    def chances(
        self, views: Sequence[BaseView], moves: Sequence[int], playouts: int, key: int, threads: int = 1
    ) -> list[Estimate]:
        """Returns the mover's chance after each move, the same on any number of threads.

        There is one view for each playout, or one for all.
        """
        mover = views[0].seat
        written = b"".join(map(view_words(self._setup.game).write, views))
        view_bytes = len(written) // len(views) if len(views) > 1 else 0

        def play(part: int) -> Counts:
            first, end = playouts * part // threads, playouts * (part + 1) // threads
            batch = PlayoutBatch(key=key, first=first, end=end, groups=GROUPS, moves=len(moves), view_bytes=view_bytes)
            return self._kernel.call(_Kernel.play, batch, written, mover, moves, turn=self._seated[mover].turn)

        totals = np.sum(list(map_in_order([functools.partial(play, part) for part in range(threads)], threads)), axis=0)
        sizes = group_sizes(playouts)
        return [Estimate.of_ratio(scores, WIN * sizes, sizes) for scores in totals.T]


class _Kernel:
    """The playouts in machine code, with a seating for each seat that the mover may have."""

    def __init__(self, seated: Sequence[DealSeating]) -> None:
        self._seated, self._entry = seated, _compile_playouts(seated[0].setup.game)
        DealRunner(seated[0])  # compiles the players

    def play(self, batch: PlayoutBatch, views: bytes, mover: int, moves: Sequence[int]) -> Counts:
        runner, words = DealRunner(self._seated[mover]), np.frombuffer(views, np.int64).copy()
        batch.is_relayed, batch.views = runner.is_relayed, words.ctypes.data
        totals = np.zeros((GROUPS, len(moves)), np.int64)
        runner.run(self._entry, batch, np.array(moves, np.int64), totals)
        return totals


def solve(game: SomeGame, view: BaseView, moves: Sequence[int]) -> list[float]:
    """Returns the mover's share after each move, under perfect play. The view must be solvable."""
    state = imagined_state(game, view)
    return [_compile_solver(game)(words_of(state), move) / WIN for move in moves]


def imagined_state(game: SomeGame, view: BaseView) -> BaseState:
    """Returns a state that fits the view."""
    state = game.state_class()
    lookahead_of(game).sample(view, Rng(), state)
    return state


@functools.cache
def _compile_playouts(game: SomeGame) -> Entry:
    kind, example = game.state_class, (view_words(game).example,)
    parts = {"view_example": example, "sample": lookahead_of(game).sample}
    snapshot = specialised(appraisal.play_batch, game, **parts)
    return jit.compile_entry(
        snapshot, (kind, PlayoutBatch, Lineup, TurnContext, Words, Words), f"the {game.title} adviser"
    )


@functools.cache
def _compile_solver(game: SomeGame) -> Entry:
    snapshot = specialised(appraisal.solve_move, game, best_move=make_best_move(game.engine, lookahead_of(game)))
    return jit.compile_entry(snapshot, (game.state_class, int), f"the {game.title} endgame solver")
