"""Training a network, testing it as it learns, and confirming it on fresh deals."""

import functools
import hashlib
import io
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from simcards.commands import command, short_count
from simcards.core.game import Setup
from simcards.core.streams import MAX_SEED, derive
from simcards.errors import PolicyError
from simcards.players.entrant import Entrant
from simcards.players.weights import Weights
from simcards.results.findings import Findings
from simcards.results.measure import Measure
from simcards.results.rows import Tables
from simcards.results.tables.training import Milestone, TrainedEffect
from simcards.results.wording import percent
from simcards.runner.checkpoint import PLAYS_DIFFERENTLY, play_first, saved_arrays
from simcards.runner.plan import among
from simcards.runner.scheduler import Progress
from simcards.runner.store import FORMAT, PLAYER_FILE, TRAINING_FILE, RunFolder
from simcards.runner.tally import Tally
from simcards.runner.trainer import GAMES_A_STEP, Floats, Trainer, weights_of
from simcards.runner.workers import interruptibly
from simcards.studies.compare import plan_comparison
from simcards.studies.study import Conclusion, Part, Scope, Study, rotated_plan
from simcards.text import notices

DEFAULT_GAMES = 1_000_000
_TESTS = 20
_STRETCH_SECONDS, _CHECKPOINT_SECONDS = 0.2, 5


class Training:
    """By self-play, or as a best response to the field, which in either case is what it is tested against."""

    def __init__(
        self, setups: Sequence[Setup], seed: int, games: int, field: Entrant, is_response: bool, start: Weights | None
    ) -> None:
        """It learns at all the setups in turn, and is tested at the first."""
        self.setup, self.field = setups[0], field
        self._setups, self._seed, self._start = setups, seed, start
        self._opponent = field if is_response else None
        self._games, self._steps = games, -(-games // GAMES_A_STEP)
        self._tested_steps = sorted({self._steps * test // _TESTS for test in range(_TESTS + 1)})
        self._test_games = min(max(games // 100, 200), 4_000)
        # What a checkpoint holds. The arrays are a copy, since Ctrl-C may come in the middle of a step.
        self._step, self._first_step = 0, ""
        self._arrays: dict[str, Floats] = {}
        self._curve: list[tuple[float, ...]] = []  # of each test: the win rate, its interval, and par
        self.command = command(
            "train",
            self.setup.game.name,
            against=field.spec if is_response else None,
            start=start.name if start else None,
            players=self.setup.players,
            rule=self.setup.changed_rules,
            games=short_count(games),
            seed=seed,
        )

    @property
    def settings(self) -> tuple[object, ...]:
        """All that makes it this run. The steps' sizes depend on how many there are, so their number is part of it."""
        game, tables = self.setup.game, [(setup.players, setup.changed_rules) for setup in self._setups]
        opposition, start = (self.field.identity, self._opponent is not None), self._start and self._start.digest
        return game.name, game.rules_version, tables, self._seed, self._games, opposition, start

    def restore(self, folder: RunFolder) -> None:
        """Takes up the folder's checkpoint, if the first step comes out as it did."""
        if not folder.has(TRAINING_FILE):
            return
        with self._trainer(threads=1) as trainer:
            with saved_arrays(folder, TRAINING_FILE) as saved:
                arrays = {
                    name: saved[name].astype(np.float32).reshape(like.shape) for name, like in trainer.arrays.items()
                }
                if int(saved["format"]) != FORMAT:
                    raise ValueError("run.json, which was read first, has the format of the whole folder")
                step, first_step = int(saved["step"]), str(saved["first_step"])
                curve = list(map(tuple, saved["curve"].astype(float).reshape(-1, 4).tolist()))
            interruptibly(lambda: trainer.step(0, self._steps))
            if _digest(trainer.arrays) != first_step:
                raise folder.other_run(PLAYS_DIFFERENTLY)
        self._step, self._first_step, self._arrays, self._curve = step, first_step, arrays, curve
        notices.info("Resuming the training after %s games.", f"{step * GAMES_A_STEP:,}")

    def learn(self, threads: int, folder: RunFolder | None, progress: Progress) -> None:
        """Takes every step that wasn't restored."""
        with self._trainer(threads) as trainer:
            trainer.arrays |= {name: each.copy() for name, each in self._arrays.items()}
            saved_at = time.monotonic()
            try:
                for test, tested_step in list(enumerate(self._tested_steps))[len(self._curve) :]:
                    while self._step < tested_step:
                        reached = interruptibly(functools.partial(self._stretch, trainer, tested_step))
                        self._step, self._arrays = reached, {name: each.copy() for name, each in trainer.arrays.items()}
                        progress(self._step * GAMES_A_STEP, self._steps * GAMES_A_STEP)
                        if time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
                            self._save(folder)
                            saved_at = time.monotonic()
                    self._curve.append(self._test(self._player(trainer.arrays, folder), test))
            except (KeyboardInterrupt, PolicyError):
                self._save(folder)
                raise
        self._save(folder)

    def _trainer(self, threads: int) -> Trainer:
        return interruptibly(lambda: Trainer(self._setups, self._seed, self._start, self._opponent, threads))

    def _stretch(self, trainer: Trainer, limit: int) -> int:
        """Takes steps for a moment, and returns how far it got."""
        step, deadline = self._step, time.monotonic() + _STRETCH_SECONDS
        while step < limit and (step == self._step or time.monotonic() < deadline):
            trainer.step(step, self._steps)
            self._first_step = self._first_step if step else _digest(trainer.arrays)
            step += 1
        return step

    def _test(self, player: Entrant, number: int) -> tuple[float, ...]:
        """Each test has deals of its own, and none has those of the seed itself, which confirm the player."""
        table = among(self.setup, player, self.field)
        plan = rotated_plan(self.setup, derive(self._seed, number) & MAX_SEED, self._test_games, [table])
        tally = Tally.empty(plan)
        tally.add(play_first(plan, plan.deals), plan.deals)
        return *Measure.of_rate(tally.win_rate(table)), tally.par(table)

    def _player(self, arrays: dict[str, Floats], folder: RunFolder | None) -> Entrant:
        """Tables call it `trained`, and a command that replays its game has its file."""
        weights = weights_of(str(folder.path / PLAYER_FILE) if folder else "", self._setups, self._seed, arrays)
        return replace(Entrant.of(weights.as_policy()), label="trained")

    def _save(self, folder: RunFolder | None) -> None:
        if folder and self._step:
            about = {"format": FORMAT, "step": self._step, "first_step": self._first_step, "curve": self._curve}
            buffer = io.BytesIO()
            np.savez(buffer, **about, **self._arrays)  # type: ignore[arg-type]
            folder.write(TRAINING_FILE, buffer.getvalue())
            folder.write(PLAYER_FILE, weights_of("", self._setups, self._seed, self._arrays).as_file())

    def _milestones(self) -> Iterator[Milestone]:
        setup = self.setup
        test_games = -(-self._test_games // setup.sides) * setup.sides
        for step, (*rate, par) in zip(self._tested_steps, self._curve, strict=False):
            yield Milestone(setup, self.field.label, step * GAMES_A_STEP, Measure(*rate), par, test_games)

    def confirmation(self, folder: RunFolder | None) -> Study:
        """The study that sets the player against the field."""
        scope = Scope([self.setup], min(max(self._games // 2, 1_000), 200_000), self._seed)
        study = plan_comparison(scope, self._player(self._arrays, folder), self.field, [])
        use = f"Use: {folder.path / PLAYER_FILE}" if folder else "It is not kept, since no `out` folder was given."

        def conclude(tables: Tables) -> Conclusion:
            [row] = tables[TrainedEffect]
            rate, par = percent(row.policy_rate.value, 1), percent(row.par, 1)
            return Conclusion(
                f"On fresh deals, the trained player wins {rate} against {row.field}, where par is {par}.", [use]
            )

        return replace(
            study,
            name="train",
            title=self._title,
            command=self.command,
            parts=[Part(part.plans, part.read, part.watched) for part in study.parts],
            tabulate=lambda effects: Tables([*(TrainedEffect(**vars(row)) for row in effects), *self._milestones()]),
            conclude=conclude,
            method=["The effect comes from fresh deals, which training never saw.", *study.method],
            earlier_games=self._games_so_far,
        )

    def findings_so_far(self) -> Findings:
        lead = f"Training stopped after {self._step * GAMES_A_STEP:,} games, and the player is not yet confirmed."
        tables = Tables(self._milestones(), listed=(Milestone,))
        return Findings(
            "train", self._title, self._seed, self._games_so_far, self.command, tables, lead=lead, partial=True
        )

    @property
    def _title(self) -> str:
        how = f"against {self._opponent.label}" if self._opponent else "by self-play"
        return f"{self.setup.game.title}: training a player {how}"

    @property
    def _games_so_far(self) -> int:
        return self._step * GAMES_A_STEP + sum(row.test_games for row in self._milestones())


def _digest(arrays: Mapping[str, NDArray[np.generic]]) -> str:
    return hashlib.sha256(b"".join(each.tobytes() for each in arrays.values())).hexdigest()
