"""Two networks in training, and the threads that improve them a step at a time."""

import functools
import itertools
import math
import time
from array import array
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from simcards import jit
from simcards.ai import belief_training
from simcards.ai import training as kernel
from simcards.ai.belief_training import BeliefBatch
from simcards.ai.beliefs import UNIT, make_stir
from simcards.ai.gradients import MOMENTUM, SMOOTHING
from simcards.ai.network import ONE
from simcards.ai.perception import OUTPUT_ROW
from simcards.core.game import Setup, SomeGame
from simcards.core.streams import derive, game_key
from simcards.core.turns import Lineup, TurnContext, specialised
from simcards.games import beliefs_of, perception_of
from simcards.jit.entries import Entry
from simcards.jit.snapshot import take_snapshot
from simcards.jit.structs import Words
from simcards.jit.vectors import LANES, UNITS, aligned
from simcards.players.deal_runner import DealRunner, DealSeating
from simcards.players.entrant import Entrant
from simcards.players.strategy import Strategy, obedience_in
from simcards.players.weights import Weights, masters_weights

GAMES_A_STEP = 64
_RATE = 1e-3  # at twice this, one move may soon have all the chance, and learning stops
# How much of a later surprise counts for a move. A lower one learns faster, but no more than the critic knows.
_FIRST_TRACE, _LATER_TRACE = 0.55, 0.85
_STRETCH_SECONDS = 0.2
_ENTROPY_BONUS, _EVENING = 1e-3, 1.5e-3  # at first; both fade to a fifth
_BELIEF_RATE, _DEALS_A_BATCH = 0.02, 50

Floats = NDArray[np.float32]
Arrays = dict[str, Floats]


class Trainer:
    """An actor and a critic in training. The same steps give the same weights on any number of threads."""

    def __init__(
        self,
        setups: Sequence[Setup],
        seed: int,
        start: Weights | None,
        opponent: Entrant | None,
        threads: int,
        strategy: Strategy | None = None,
    ) -> None:
        """Compiles the training. Its steps take the setups in turn, and the learner obeys any `strategy`."""
        self._setups, self._trace = setups, _LATER_TRACE if start else _FIRST_TRACE
        game = setups[0].game
        # A player that is trained on with the same seed gets other deals.
        self._key = derive(game_key(seed, -2), int(start.digest[:15], 16) if start else 0)
        self.arrays = first_arrays(game, seed, start)
        sizes = {name: len(self.arrays[name]) for name in ("actor", "critic")}
        # Python plays one game at a time, and a policy need not be safe for threads.
        self._threads = min(threads, GAMES_A_STEP // 4) if opponent is None or opponent.policy.compiled else 1
        self._gradients = {
            name: aligned(np.zeros((self._threads, rows, LANES), np.int32)) for name, rows in sizes.items()
        }
        self._opponent, self._strategy = opponent, strategy
        self._learn, self._improve = _compile(game, has_sentences=strategy is not None)
        self._runners = {
            setup: [_LessonRunner(seated_for(setup, opponent), thread) for thread in range(self._threads)]
            for setup in setups
        }
        self._pool = ThreadPoolExecutor(self._threads)
        self.moves = 0

    def stretch(self, arrays: Arrays, step: int, limit: int, steps: int) -> tuple[Arrays, int]:
        """Trains on from these arrays for a moment, up to step `limit`, and returns the new arrays and step."""
        self.arrays = {name: aligned(each) for name, each in arrays.items()}
        deadline = time.monotonic() + _STRETCH_SECONDS
        while True:
            self.step(step, steps)
            step += 1
            if step == limit or time.monotonic() > deadline:
                return self.arrays, step

    def step(self, number: int, steps: int) -> None:
        """Plays the games of one step, counted from 0 among `steps`, and learns from them."""
        setup = self._setups[number % len(self._setups)]
        threads = range(self._threads)
        done = number / steps
        fading = 1 - 0.8 * done
        settings = array("d", [self._trace, _ENTROPY_BONUS * fading, _EVENING * fading])
        self.moves += sum(self._pool.map(functools.partial(self._play, setup, number, settings), threads))
        unbiased = math.sqrt(1 - SMOOTHING ** (number + 1)) / (1 - MOMENTUM ** (number + 1))
        rate = array("d", [_RATE * min(1, 1.5 * (1.02 - done)) * unbiased])
        list(self._pool.map(functools.partial(self._update, rate), threads))

    def _play(self, setup: Setup, step: int, settings: "array[float]", thread: int) -> int:
        """Adds up the gradients of one thread's share of a step's games, and returns the number of moves."""
        first, end = (GAMES_A_STEP * step + GAMES_A_STEP * part // self._threads for part in (thread, thread + 1))
        runner = self._runners[setup][thread]
        lesson = kernel.TrainingBatch(
            key=self._key,
            first=first,
            count=end - first,
            sides=setup.sides,
            has_opponent=self._opponent is not None,
            is_relayed=runner.is_relayed,
            actor=self.arrays["actor"].ctypes.data,
            critic=self.arrays["critic"].ctypes.data,
            actor_gradients=self._gradients["actor"][thread].ctypes.data,
            critic_gradients=self._gradients["critic"][thread].ctypes.data,
            work=runner.work.ctypes.data,
            sentences=self._strategy.address if self._strategy else 0,
            settings=settings.buffer_info()[0],
        )
        return runner.run(self._learn, lesson, runner.decisions)

    def _update(self, rate: "array[float]", thread: int) -> None:
        """Applies every thread's gradients to one thread's share of the rows."""
        for name, gradients in self._gradients.items():
            rows = gradients.shape[1]
            first, end = (rows * part // self._threads for part in (thread, thread + 1))
            weights, averages = self.arrays[name].ctypes.data, self.arrays[f"{name}_averages"].ctypes.data
            self._improve(
                weights, averages, gradients.ctypes.data, self._threads, rows, first, end, rate.buffer_info()[0]
            )


class _LessonRunner(DealRunner):
    """A deal runner with the scratch memory that one thread learns in."""

    plays_matches = True

    def __init__(self, seated: DealSeating, thread: int) -> None:
        super().__init__(seated, thread)
        self.decisions = np.zeros((kernel.MOST_DECISIONS + 1, seated.setup.game.state_class.size + 1), np.int64)
        self.work = np.zeros(kernel.WORK_FLOATS, np.float32)


def seated_for(setup: Setup, opponent: Entrant | None) -> DealSeating:
    """Returns the training table. A seat without an entrant is the learner's."""
    entrants = [opponent if seat % setup.sides else None for seat in range(setup.players)]
    return DealSeating(setup, entrants, kernel.TrainingBatch, "game {} of the training")


def first_arrays(game: SomeGame, seed: int, start: Weights | None) -> Arrays:
    """Returns all that a checkpoint needs, before the first step: each network, and Adam's averages for it."""
    arrays = {}
    for name, fresh in _fresh_networks(game, seed).items():
        arrays[name] = aligned(getattr(start, name) / np.float32(ONE) if start else fresh)
        arrays[f"{name}_averages"] = aligned(np.zeros((2 * len(fresh), LANES), np.float32))
    return arrays


def weights_of(name: str, setups: Sequence[Setup], seed: int, arrays: Mapping[str, Floats]) -> Weights:
    """Returns the arrays as a player's weights.

    A feature that never came up loses its random row, which would be noise at another table. A phase that never came
    up gets the network of the phase before it.
    """
    actor, critic = (
        np.where((arrays[part] == fresh).all(axis=1, keepdims=True), np.float32(0), arrays[part])
        for part, fresh in _fresh_networks(setups[0].game, seed).items()
    )
    for earlier, network in itertools.pairwise(np.split(actor, perception_of(setups[0].game).PHASES)):
        if not network[:UNITS].any():
            network[:] = earlier
    return Weights.rounded(name, setups, actor, critic)


def practised(setup: Setup, strategy: Strategy | None, games: int, seed: int, threads: int) -> Weights:
    """Returns `master` after so many more games of training, in which it obeys these sentences among masters."""
    masters = Entrant.of(setup.game.built_in("master"))
    trainer, steps = Trainer([setup], seed, masters_weights(setup), masters, threads, strategy), games // GAMES_A_STEP
    for step in range(steps):
        trainer.step(step, steps)
    return weights_of("master", [setup], seed, trainer.arrays)


def with_beliefs(weights: Weights, start: Weights | None, seed: int, deals: int) -> Weights:
    """Returns the weights with beliefs that are learned from so many deals of self-play, at each table in turn."""
    player, learn = Entrant.of(weights.as_policy()), _compile_belief_training(weights.setups[0].game)
    coarse = (start or weights).beliefs.copy()
    fine = coarse.astype(np.int32) << belief_training.FINE_BITS
    seatings = [DealSeating(each, [player] * each.players, BeliefBatch, "deal {}") for each in weights.setups]
    for first, runner in zip(range(0, deals, _DEALS_A_BATCH), itertools.cycle(map(DealRunner, seatings))):
        step = int((UNIT << belief_training.FINE_BITS) * _BELIEF_RATE * (1.02 - first / deals))
        batch = BeliefBatch(key=game_key(seed, -3), number=first, end=first + _DEALS_A_BATCH, step=step)
        batch.fine, batch.coarse = fine.ctypes.data, coarse.ctypes.data
        runner.run(learn, batch)
    return replace(weights, beliefs=coarse)


@functools.cache
def _compile_belief_training(game: SomeGame) -> Entry:
    beliefs = beliefs_of(game)
    snapshot = specialised(belief_training.learn_beliefs, game, beliefs=beliefs, stir=make_stir(beliefs))
    return jit.compile_entry(snapshot, (game.state_class, BeliefBatch, Lineup, TurnContext), f"{game.title}'s beliefs")


def _fresh_networks(game: SomeGame, seed: int) -> dict[str, Floats]:
    perception, chance = perception_of(game), np.random.default_rng(seed)
    actor = np.concatenate([_fresh(perception.ACTOR_ROWS, chance) for _ in range(perception.PHASES)])
    return {"actor": actor, "critic": _fresh(perception.CRITIC_ROWS, chance)}


def _fresh(rows: int, chance: np.random.Generator) -> Floats:
    network = chance.normal(0, 0.06, (rows, LANES)).astype(np.float32)
    network[:UNITS] = chance.normal(0, math.sqrt(2 / LANES), (UNITS, LANES))
    network[OUTPUT_ROW] = 0
    network[OUTPUT_ROW, UNITS : 2 * UNITS] = chance.normal(0, 0.05, UNITS)
    return network


@functools.cache
def _compile(game: SomeGame, has_sentences: bool) -> tuple[Entry, Entry]:
    narrow = obedience_in(game.name).for_training() if has_sentences else kernel.unnarrowed
    parts = {
        "perception": perception_of(game),
        "narrow": take_snapshot(narrow),
        "DECISION_SIZE": game.state_class.size + 1,
    }
    arguments = (game.state_class, kernel.TrainingBatch, Lineup, TurnContext, Words)
    learn = jit.compile_entry(
        specialised(kernel.learn_from_games, game, **parts), arguments, f"the {game.title} trainer"
    )
    return learn, jit.compile_entry(take_snapshot(kernel.improve), [int] * 8, "")
