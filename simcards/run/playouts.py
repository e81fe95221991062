"""Weighs the moves of a position, from a view alone."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from simcards import cards, jit
from simcards.ai import appraisal
from simcards.ai.appraisal import MOST_FACTS, PlayoutBatch
from simcards.ai.beliefs import EVEN, Piles, make_believe
from simcards.ai.endgame import make_solver
from simcards.ai.lookahead import SURE
from simcards.core.estimate import Estimate, Floats
from simcards.core.game import BaseState, BaseView, Setup, SomeGame
from simcards.core.streams import Rng
from simcards.core.turns import Lineup, TurnContext, specialised
from simcards.games import beliefs_of, has_module, lookahead_of, storyteller_of
from simcards.jit.entries import Entry, words_of
from simcards.jit.snapshot import take_snapshot
from simcards.jit.structs import Words
from simcards.players.deal_runner import DealRunner, DealSeating
from simcards.players.entrant import Entrant
from simcards.players.remote import Remote
from simcards.players.views import view_words
from simcards.players.weights import beliefs_about
from simcards.run.executors import map_in_order
from simcards.run.plan import GROUPS
from simcards.run.tally import Counts, group_sizes


class Position(NamedTuple):
    """What a mover knows: a real view, or a typed one whose gaps are filled afresh each time."""

    draw: Callable[[], BaseView]
    named: int | None = None  # if it was typed, the cards whose place was given

    @classmethod
    def of(cls, view: BaseView) -> "Position":
        return cls(lambda: view)

    def views(self, count: int) -> list[BaseView]:
        """Returns so many views, or the only one."""
        return [self.draw() for _ in range(1 if self.named is None else count)]


class Weighed(NamedTuple):
    """What came of one move's playouts."""

    move: int
    chance: Estimate
    frequencies: Floats  # by fact, the share of the playouts in which it held
    wins: Floats  # and the share in which it held and the mover won


class Playouts:
    """Games played out from a view, with `own` in the mover's seat and `field` in the others.

    The hidden cards are dealt as the field's play makes likely, if that has been learned, and otherwise evenly.
    """

    def __init__(self, setup: Setup, field: Entrant, own: Entrant) -> None:
        seats = range(setup.players)
        tables = ([own if seat == mover else field for seat in seats] for mover in seats)
        self._setup = setup
        self._seated = [DealSeating(setup, each, PlayoutBatch, "playout {}") for each in tables]
        self._kernel = Remote(functools.partial(_Kernel, self._seated, field), setup, self._seated[0].copies)

    def weigh(
        self, position: Position, moves: Sequence[int], playouts: int, key: int, threads: int = 1
    ) -> list[Weighed]:
        """Returns what comes of each move, the same on any number of threads."""
        views = position.views(playouts)
        mover, is_typed = views[0].seat, position.named is not None
        loose = cards.NONE if position.named is None else cards.ALL & ~position.named
        written = b"".join(map(view_words(self._setup.game).write, views))
        view_bytes = len(written) // len(views) if len(views) > 1 else 0

        def play(part: int) -> tuple[Counts, Counts]:
            first, end = playouts * part // threads, playouts * (part + 1) // threads
            batch = PlayoutBatch(key=key, first=first, end=end, groups=GROUPS, moves=len(moves), view_bytes=view_bytes)
            batch.loose, batch.is_forgetful = loose, is_typed
            return self._kernel.call(_Kernel.play, batch, written, mover, moves, turn=self._seated[mover].turn)

        parts = map_in_order([functools.partial(play, part) for part in range(threads)], threads)
        (totals, facts), sizes = (np.sum(each, axis=0) for each in zip(*parts, strict=True)), group_sizes(playouts)
        return [
            Weighed(
                move, Estimate.of_ratio(scores, SURE * sizes, sizes), own[:, 0] / playouts, own[:, 1] / SURE / playouts
            )
            for move, scores, own in zip(moves, totals.T, facts, strict=True)
        ]


class _Kernel:
    """The playouts in machine code, with a seating for each seat that the mover may have."""

    def __init__(self, seated: Sequence[DealSeating], field: Entrant) -> None:
        self._beliefs = beliefs_about(field, seated[0].setup)
        self._seated, self._entry = seated, _compile_playouts(seated[0].setup.game)
        DealRunner(seated[0])  # compiles the players

    def play(self, batch: PlayoutBatch, views: bytes, mover: int, moves: Sequence[int]) -> tuple[Counts, Counts]:
        runner, words = DealRunner(self._seated[mover]), np.frombuffer(views, np.int64).copy()
        batch.is_relayed, batch.views = runner.is_relayed, words.ctypes.data
        batch.beliefs = EVEN if self._beliefs is None else self._beliefs.ctypes.data
        totals, facts = np.zeros((GROUPS, len(moves)), np.int64), np.zeros((len(moves), MOST_FACTS, 2), np.int64)
        runner.run(self._entry, batch, np.array(moves, np.int64), totals, facts)
        return totals, facts


def solve(game: SomeGame, view: BaseView, moves: Sequence[int]) -> list[float]:
    """Returns the mover's chance after each move, under perfect play. The view must be solvable."""
    state = imagined_state(game, view)
    return [_compile_solver(game)(words_of(state), move) / SURE for move in moves]


def is_a_sure_win(game: SomeGame, views: Sequence[BaseView], move: int) -> bool:
    """Returns whether the move wins the game there and then, from each of these views."""

    def wins(view: BaseView) -> bool:
        state = imagined_state(game, view)
        game.engine.step(state, move)
        return lookahead_of(game).has_won(state, view.seat)

    return all(map(wins, views))


def imagined_state(game: SomeGame, view: BaseView) -> BaseState:
    """Returns a state that fits the view."""
    state = game.state_class()
    lookahead_of(game).sample(view, Rng(), state)
    return state


def _believing(game: SomeGame) -> Callable[[BaseView, Rng, Piles, int, BaseState], None]:
    """Returns the function that deals the hidden cards, which does it evenly in a game without networks."""
    if has_module(game, "beliefs"):
        return make_believe(beliefs_of(game))
    sample = lookahead_of(game).sample
    return lambda view, rng, piles, address, state: sample(view, rng, state)


@functools.cache
def _compile_playouts(game: SomeGame) -> Entry:
    kind, example = game.state_class, (view_words(game).example,)
    parts = {"view_example": example, "believe": _believing(game), "outlook": lookahead_of(game).outlook}
    parts |= {"is_answered": appraisal.answered_at_once, "facts": appraisal.no_facts}
    if has_module(game, "story"):
        parts |= {"is_answered": storyteller_of(game).is_answered, "facts": storyteller_of(game).facts}
    snapshot = specialised(appraisal.play_batch, game, **parts)
    return jit.compile_entry(
        snapshot, (kind, PlayoutBatch, Lineup, TurnContext, Words, Words, Words), f"the {game.title} adviser"
    )


@functools.cache
def _compile_solver(game: SomeGame) -> Entry:
    value_of, _ = make_solver(game.engine, lookahead_of(game))
    return jit.compile_entry(take_snapshot(value_of), (game.state_class, int), f"the {game.title} endgame solver")
