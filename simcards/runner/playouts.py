"""Weighing the moves of a position, from a view alone."""

import functools
from collections.abc import Sequence

import numpy as np

from simcards.compiling.compiler import Entry, compile_entry, words_of
from simcards.compiling.structs import Words
from simcards.core.game import WIN, BaseState, BaseView, Setup, SomeGame
from simcards.core.kernel import Lineup, TurnContext, specialised
from simcards.core.streams import Rng
from simcards.games import lookahead_of
from simcards.players.desk import Desk
from simcards.players.entrant import Entrant
from simcards.players.player import player_for
from simcards.players.views import view_words
from simcards.runner.plan import GROUPS
from simcards.runner.tally import Counts, group_sizes
from simcards.runner.workers import map_in_order
from simcards.search import appraisal
from simcards.search.appraisal import Batch
from simcards.search.endgame import make_best_move
from simcards.stats.estimate import Estimate


class Playouts:
    """`own` plays on for the mover, and `field` for everybody else. Both play in this process."""

    def __init__(self, setup: Setup, field: Entrant, own: Entrant) -> None:
        self._setup, self._players = setup, [player_for(setup, each) for each in (field, own)]
        self._kernel = _compile_playouts(setup.game)

    def chances(
        self, views: Sequence[BaseView], moves: Sequence[int], playouts: int, key: int, threads: int = 1
    ) -> list[Estimate]:
        """There is a view for each playout, or one for all. The threads change nothing."""
        written = np.frombuffer(b"".join(map(view_words(self._setup.game).write, views)), np.int64)
        whole = Batch(key=key, groups=GROUPS, moves=len(moves), views=written.ctypes.data)
        whole.view_bytes = written.nbytes // len(views) if views[1:] else 0

        def play(part: int) -> Counts:
            batch = whole.copy()
            batch.first, batch.end = playouts * part // threads, playouts * (part + 1) // threads
            return self._play(batch, views[0].seat, moves)

        totals = np.sum(list(map_in_order([functools.partial(play, part) for part in range(threads)], threads)), axis=0)
        sizes = group_sizes(playouts)
        return [Estimate.of_ratio(own, WIN * sizes, sizes) for own in totals.T]

    def _play(self, batch: Batch, mover: int, moves: Sequence[int]) -> Counts:
        desk = Desk(self._setup, [self._players[seat == mover] for seat in range(self._setup.players)])
        batch.is_relayed = desk.is_relayed
        words, tried, totals = words_of(batch), np.array(moves, np.int64), np.zeros((GROUPS, len(moves)), np.int64)
        kernel = functools.partial(self._kernel, desk.memory, words, desk.lineups, desk.context, tried, totals)
        desk.run(kernel, lambda: f"playout {Batch.unpack(words).number}")
        return totals


def solve(game: SomeGame, view: BaseView, moves: Sequence[int]) -> list[float]:
    """The mover's share after each move, under perfect play. The view must be solvable."""
    state = imagined_state(game, view)
    return [_compile_solver(game)(words_of(state), move) / WIN for move in moves]


def imagined_state(game: SomeGame, view: BaseView) -> BaseState:
    lookahead_of(game).sample(view, Rng(), state := game.state_class())
    return state


@functools.cache
def _compile_playouts(game: SomeGame) -> Entry:
    kind, example = game.state_class, (view_words(game).example,)
    parts = {"State": kind, "STATE_SIZE": kind.size, "view_example": example, "sample": lookahead_of(game).sample}
    snapshot = specialised(appraisal.play_batch, game, **parts)
    return compile_entry(snapshot, (kind, Batch, Lineup, TurnContext, Words, Words), f"the {game.title} adviser")


@functools.cache
def _compile_solver(game: SomeGame) -> Entry:
    snapshot = specialised(appraisal.solve_move, game, best_move=make_best_move(game.engine, lookahead_of(game)))
    return compile_entry(snapshot, (game.state_class, int), f"the {game.title} endgame solver")
