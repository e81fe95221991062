"""Training a network, testing it as it learns, and confirming it on fresh deals."""

import functools
import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simcards.commands import command, short_count
from simcards.core.game import Setup
from simcards.core.streams import MAX_SEED, derive
from simcards.errors import PolicyError
from simcards.players.entrant import Entrant
from simcards.players.remote import Remote
from simcards.players.weights import Weights
from simcards.results.findings import Findings
from simcards.results.measure import Measure
from simcards.results.rows import Tables
from simcards.results.tables.training import Milestone, TrainedEffect
from simcards.results.wording import percent
from simcards.runner.plan import among
from simcards.runner.replaying import play_at_once
from simcards.runner.scheduler import Progress
from simcards.runner.store import FORMAT, PLAYER_FILE, TRAINING_FILE, RunFolder
from simcards.runner.trainer import GAMES_A_STEP, Floats, Trainer, first_arrays, seated_for, weights_of
from simcards.runner.workers import interruptibly
from simcards.studies.compare import plan_comparison
from simcards.studies.study import Conclusion, Part, Scope, Study, rotated_plan
from simcards.text import notices

DEFAULT_GAMES = 1_000_000
_TESTS = 20
_CHECKPOINT_SECONDS = 5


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
        # What a checkpoint holds.
        self._step, self._arrays = 0, first_arrays(self.setup.game, seed, start)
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
        return game.name, tables, self._seed, self._games, opposition, start

    def restore(self, folder: RunFolder) -> bool:
        """Takes up the folder's checkpoint, and returns whether it has one."""
        self._step, self._arrays, self._curve = 0, first_arrays(self.setup.game, self._seed, self._start), []
        if folder.has(TRAINING_FILE):
            with folder.arrays(TRAINING_FILE) as saved:
                shapes = {name: each.shape for name, each in self._arrays.items()}
                self._arrays = {name: saved[name].astype(np.float32).reshape(shape) for name, shape in shapes.items()}
                self._step = int(saved["step"])
                self._curve = list(map(tuple, saved["curve"].astype(float).reshape(-1, 4).tolist()))
        return self._step > 0

    def learn(self, threads: int, folder: RunFolder | None, progress: Progress) -> None:
        """Takes every step that wasn't restored."""
        if self._step:
            notices.info("Resuming the training after %s games.", f"{self._step * GAMES_A_STEP:,}")
        seated = seated_for(self.setup, self._opponent)
        build = functools.partial(Trainer, self._setups, self._seed, self._start, self._opponent, threads)
        trainer, saved_at = interruptibly(lambda: Remote(build, self.setup, seated.copies)), time.monotonic()
        try:
            for test, tested_step in list(enumerate(self._tested_steps))[len(self._curve) :]:
                while self._step < tested_step:
                    stretch = Trainer.stretch, self._arrays, self._step, tested_step, self._steps
                    self._arrays, self._step = interruptibly(
                        functools.partial(trainer.call, *stretch, turn=seated.turn)
                    )
                    progress(self._step * GAMES_A_STEP, self._steps * GAMES_A_STEP)
                    if time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
                        self._save(folder)
                        saved_at = time.monotonic()
                self._curve.append(self._test(self._player(self._arrays, folder), test))
        except (KeyboardInterrupt, PolicyError):
            self._save(folder)
            raise
        self._save(folder)

    def _test(self, player: Entrant, number: int) -> tuple[float, ...]:
        """Each test has deals of its own, and none has those of the seed itself, which confirm the player."""
        table = among(self.setup, player, self.field)
        plan = rotated_plan(self.setup, derive(self._seed, number) & MAX_SEED, self._test_games, [table])
        tally = play_at_once(plan)
        return *Measure.of_rate(tally.win_rate(table)), tally.par(table)

    def _player(self, arrays: dict[str, Floats], folder: RunFolder | None) -> Entrant:
        """Tables call it `trained`, and a command that replays its game has its file."""
        weights = weights_of(str(folder.path / PLAYER_FILE) if folder else "", self._setups, self._seed, arrays)
        return replace(Entrant.of(weights.as_policy()), label="trained")

    def _save(self, folder: RunFolder | None) -> None:
        if folder and self._step:
            about = {"format": FORMAT, "step": self._step, "curve": self._curve}
            buffer = io.BytesIO()
            np.savez(buffer, **about, **self._arrays)  # type: ignore[arg-type]
            player = weights_of("", self._setups, self._seed, self._arrays).as_file()
            folder.write(PLAYER_FILE, player)
            folder.write(TRAINING_FILE, buffer.getvalue())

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
