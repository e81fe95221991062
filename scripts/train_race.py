"""Trains Maija's networks for the race, after `train_master.py`. Run again, it goes on from where it was stopped.

A race is the same game however many began it, so all the tables of three or more share these networks.
"""

import argparse
import functools
import io
import math
from array import array
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from race_lessons import WORK_FLOATS, Lesson, learn_from_races
from train_master import RUNS, SEED, SOMETIMES_OPEN

from simcards import jit
from simcards.ai.gradients import MOMENTUM, SMOOTHING
from simcards.ai.network import ONE
from simcards.ai.training import improve
from simcards.ai.weights_file import LATER_PHASES, shipped_path
from simcards.core.game import BaseState
from simcards.core.streams import game_key
from simcards.games import find_game
from simcards.games.maija.engine import State
from simcards.games.maija.perception import ACTOR_ROWS
from simcards.jit.entries import words_of
from simcards.jit.snapshot import digest, take_snapshot
from simcards.jit.vectors import LANES, aligned
from simcards.players.weights import read_weights
from simcards.run.cores import usable_cores

GAMES, GAMES_A_STEP = 14_000_000, 512
NETWORKS = {3: "3", 4: "4", 5: "5-6", 6: "5-6"}  # by table size
SIZES = (3, 4, 5, 4, 3, 4, 6, 3, 4)  # which take the steps in turn
RATE, ENTROPY_BONUS, EVENING = 1e-3, 2e-3, 4e-4  # at first
WARM_UP_STEPS, CHECKPOINT_STEPS = 100, 500
MAIJA = find_game("maija")
RACE = slice(ACTOR_ROWS, None)  # an actor's rows for its later phases


class RaceTrainer:
    """The race's networks in training. The same steps give the same weights on any number of threads."""

    def __init__(self, threads: int) -> None:
        self.shipped = {name: read_weights(MAIJA, shipped_path(MAIJA.name, name)) for name in NETWORKS.values()}
        self.actor = aligned(self.shipped["4"].actor / np.float32(ONE))
        self.averages = aligned(np.zeros((2 * len(self.actor), LANES), np.float32))
        self._players = {name: aligned(each.actor) for name, each in self.shipped.items()}
        self._gradients = aligned(np.zeros((threads, *self.actor.shape), np.int32))
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._learn = jit.compile_entry(take_snapshot(learn_from_races), (State, Lesson), "the race's trainer")
        self._improve = jit.compile_entry(take_snapshot(improve), [int] * 8, "")

    def step(self, number: int, steps: int) -> None:
        """Plays the games of one step, counted from 0 among `steps`, and learns from them."""
        done, players = number / steps, SIZES[number % len(SIZES)]
        state = MAIJA.setup(players, SOMETIMES_OPEN[number % len(SOMETIMES_OPEN)]).new_state()
        player = self._players[NETWORKS[players]]
        player[RACE] = np.rint(self.actor[RACE] * ONE)
        settings = array("d", [ENTROPY_BONUS * (1 - done / 2), EVENING * (1 - done / 2)])
        play = functools.partial(self._play, state, player.ctypes.data, settings, number)
        list(self._pool.map(play, range(self._threads)))
        unbiased = math.sqrt(1 - SMOOTHING ** (number + 1)) / (1 - MOMENTUM ** (number + 1))
        rate = array("d", [RATE * min(1.01 - done, number / WARM_UP_STEPS) * unbiased])
        addresses = (each.ctypes.data for each in (self.actor, self.averages, self._gradients))
        self._improve(*addresses, self._threads, len(self.actor), RACE.start, len(self.actor), rate.buffer_info()[0])

    def _play(self, state: BaseState, player: int, settings: "array[float]", step: int, thread: int) -> None:
        first, end = (GAMES_A_STEP * step + GAMES_A_STEP * part // self._threads for part in (thread, thread + 1))
        work = np.zeros(WORK_FLOATS, np.float32)
        lesson = Lesson(
            key=game_key(SEED, -4),
            first=first,
            end=end,
            player=player,
            actor=self.actor.ctypes.data,
            gradients=self._gradients[thread].ctypes.data,
            work=work.ctypes.data,
            settings=settings.buffer_info()[0],
        )
        self._learn(words_of(state), words_of(lesson))

    def files(self) -> dict[str, bytes]:
        """Returns the file with the race's networks, and those of the players that share it, less their own."""
        race = np.rint(self.actor[RACE] * ONE).astype(np.int16)
        np.savez_compressed(shared := io.BytesIO(), actor=race, names=list(self.shipped))
        own = {name: replace(each, actor=each.actor[: RACE.start]).as_file() for name, each in self.shipped.items()}
        return {LATER_PHASES: shared.getvalue(), **own}


def train(games: int, threads: int, checkpoint: Path) -> dict[str, bytes]:
    """Trains on from any checkpoint, and returns the files to ship by name."""
    trainer, first, steps = RaceTrainer(threads), 0, games // GAMES_A_STEP
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            first, trainer.actor[:], trainer.averages[:] = int(saved["step"]), saved["actor"], saved["averages"]
    for step in range(first, steps):
        trainer.step(step, steps)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            np.savez(
                draft := checkpoint.with_stem("draft"), step=step + 1, actor=trainer.actor, averages=trainer.averages
            )
            draft.replace(checkpoint)
            print(f"{(step + 1) * GAMES_A_STEP:,} games", flush=True)
    return trainer.files()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="threads; the weights are the same for any number")
    jobs = parser.parse_args().jobs or usable_cores()
    RUNS.mkdir(parents=True, exist_ok=True)
    # The name keeps a checkpoint from outliving the players that it was made for.
    rest = read_weights(MAIJA, shipped_path(MAIJA.name, "4")).actor[: RACE.start]
    for name, content in train(GAMES, jobs, RUNS / f"maija-race-{digest(rest.tobytes(), GAMES)}.npz").items():
        shipped_path(MAIJA.name, name).write_bytes(content)


if __name__ == "__main__":
    main()
