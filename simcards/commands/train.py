"""`train` trains a network, tests it as it learns, and confirms it on fresh deals."""

import functools
import io
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self, Unpack

import numpy as np

from simcards.commands import options as o
from simcards.commands.compare import plan_comparison
from simcards.commands.effects import Effect, effects_table
from simcards.commands.scope import Scope
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import Setup
from simcards.core.inputs import Count
from simcards.core.shell import command, short_count
from simcards.core.streams import DEFAULT_SEED, MAX_SEED, derive
from simcards.errors import InputError, PolicyError, brief
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, read_entrants
from simcards.players.remote import Remote
from simcards.players.weights import Weights, masters_weights, read_weights
from simcards.report.blocks import Block
from simcards.report.findings import Findings
from simcards.report.folder import FORMAT, PLAYER_FILE, TRAINING_FILE, OtherRun, RunFolder
from simcards.report.measure import Measure
from simcards.report.plots import Basis, Chart, Lines, Point
from simcards.report.result import Result
from simcards.report.rows import SetupRow, Tables
from simcards.report.showing import WIN_RATE
from simcards.report.wording import percent, setting
from simcards.run.executors import interruptibly
from simcards.run.plan import among
from simcards.run.replaying import ReplayableError, play_at_once
from simcards.run.run import Run, Running, identify
from simcards.run.search_work import SearchWork, as_confirmation
from simcards.run.study import Conclusion, Study, rotated_plan
from simcards.run.trainer import GAMES_A_STEP, Trainer, first_arrays, seated_for, weights_of, with_beliefs
from simcards.text import notices

DEFAULT_GAMES = 1_000_000
BELIEF_DEALS = 100_000
_TESTS = 20
_CHECKPOINT_SECONDS = 5


def train(
    game: o.Game,
    *,
    against: Annotated[PolicyLike | None, Option("POLICY", "Learn to beat this.  [default: self-play]")] = None,
    start: Annotated[str | Path | None, Option("PLAYER", "Go on from master, or a player.npz.")] = None,
    players: o.OneSize = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: Annotated[Count | None, Option("N", "Games to learn from.  [default: 1M]")] = None,
    seed: o.Seed = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Trains a network by self-play, or `against` a policy, and saves it as player.npz in `out`."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        setup = inputs.one_setup(setups, "a player is trained for one table size. Give --players one number.")
        [field] = read_entrants(setup.game, ["expert" if against is None else against], run.pool)
        length = DEFAULT_GAMES if games is None else inputs.read_count(games)
        weights = None if start is None else _read_start(setup, start)
        training = Training([setup], inputs.read_seed(seed), length, field, against is not None, weights)
        try:
            return run.carry_out(training)
        except OtherRun as error:
            raise OtherRun(f"{error} To train a player for more --games, name it with --start.") from None
        except PolicyError as error:
            if run.folder and run.folder.has(PLAYER_FILE):
                raise PolicyError(f"{error}\nThe player so far is in {run.folder.path / PLAYER_FILE}.") from None
            if isinstance(error, ReplayableError):
                raise error.cause from None  # its command would need the player's file
            raise


def _read_start(setup: Setup, start: str | Path) -> Weights:
    """Returns the weights that --start names."""
    if str(start).strip().lower() == "master":
        return masters_weights(setup)
    if not (str(start).lower().endswith(".npz") or os.path.lexists(start)):
        raise InputError(f"--start takes master, a player.npz or its folder, not {brief(str(start))}.")
    return read_weights(setup.game, Path(start, PLAYER_FILE) if os.path.isdir(start) else start)  # noqa: PTH112 (never raises)


class Training(SearchWork):
    """The work of `train`. The player learns by self-play or as a response to the field, which also tests it."""

    def __init__(
        self, setups: Sequence[Setup], seed: int, games: int, field: Entrant, is_response: bool, start: Weights | None
    ) -> None:
        """Plans a training that learns at all the setups in turn, and is tested at the first."""
        self.setup, self.field = setups[0], field
        self._setups, self._seed, self._start = setups, seed, start
        self._opponent = field if is_response else None
        self._games, self._steps = games, -(-games // GAMES_A_STEP)
        self._tested_steps = sorted({self._steps * test // _TESTS for test in range(_TESTS + 1)})
        self._test_games = min(max(games // 100, 200), 4_000)
        self._restored_step = 0
        # What a checkpoint holds.
        self._step, self._arrays = 0, first_arrays(self.setup.game, seed, start)
        self._curve: list[tuple[float, ...]] = []  # of each test: the win rate, its interval, and par
        self._finished: Weights | None = None  # the player with its beliefs, which are learned last
        again = command(
            "train",
            self.setup.game.name,
            against=field.spec if is_response else None,
            start=start.name if start else None,
            players=self.setup.players,
            rule=self.setup.changed_rules,
            games=short_count(games),
            seed=seed,
        )
        tables = [(setup.players, setup.changed_rules) for setup in setups]
        # The games are part of it, since the learning rate depends on how many steps there are.
        settings = self.setup.game.name, tables, seed, games, (field.identity, is_response), start and start.digest
        super().__init__("train", self.setup.game.name, identify("train", settings, plans=[]), again)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        self._step, self._curve = 0, []
        self._arrays = first_arrays(self.setup.game, self._seed, self._start)
        if folder.has(TRAINING_FILE):
            with folder.arrays(TRAINING_FILE) as saved:
                shapes = {name: each.shape for name, each in self._arrays.items()}
                self._arrays = {name: saved[name].astype(np.float32).reshape(shape) for name, shape in shapes.items()}
                self._step = int(saved["step"])
                self._curve = list(map(tuple, saved["curve"].astype(float).reshape(-1, 4).tolist()))
        self._restored_step = self._step
        return [self.field] if self._step else []

    def search(self, run: Run) -> None:
        """Takes every step that was not restored, and tests the player at even intervals."""
        run.try_policies([(self.field, self.setup)])
        if self._step:
            notices.info("Resuming the training after %s games.", f"{self._step * GAMES_A_STEP:,}")
        seated = seated_for(self.setup, self._opponent)
        build = functools.partial(Trainer, self._setups, self._seed, self._start, self._opponent, run.jobs)
        trainer = interruptibly(lambda: Remote(build, self.setup, seated.copies))
        saved_at = time.monotonic()
        for test in range(len(self._curve), len(self._tested_steps)):
            goal = self._tested_steps[test]
            while self._step < goal:
                stretch = functools.partial(
                    trainer.call, Trainer.stretch, self._arrays, self._step, goal, self._steps, turn=seated.turn
                )
                self._arrays, self._step = interruptibly(stretch)
                run.progress(self._step * GAMES_A_STEP, self._steps * GAMES_A_STEP)
                if run.folder and time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
                    self.save_search(run.folder)
                    saved_at = time.monotonic()
            self._curve.append(self._test(self._player(run.folder), test))
        if run.folder:
            self.save_search(run.folder)
            weights = weights_of("", self._setups, self._seed, self._arrays)
            deals = min(self._games // 20, BELIEF_DEALS)
            self._finished = interruptibly(lambda: with_beliefs(weights, self._start, self._seed, deals))
            self.save_search(run.folder)

    def _test(self, player: Entrant, number: int) -> tuple[float, ...]:
        """Returns the win rate, its interval and par. No other test plays these deals, nor does the confirmation."""
        table = among(self.setup, player, self.field)
        plan = rotated_plan(self.setup, derive(self._seed, number) & MAX_SEED, self._test_games, [table])
        tally = play_at_once(plan)
        return *Measure.of_rate(tally.win_rate(table)), tally.par(table)

    def _player(self, folder: RunFolder | None) -> Entrant:
        """Returns the player so far. Tables call it `trained`, and a command that replays a game names its file."""
        weights = weights_of(str(folder.path / PLAYER_FILE) if folder else "", self._setups, self._seed, self._arrays)
        return replace(Entrant.of(weights.as_policy()), label="trained")

    def save_search(self, folder: RunFolder) -> None:
        # A repeat of a finished training must not replace its player with one that has no beliefs yet.
        if self._step > self._restored_step or self._finished:
            about = {"format": FORMAT, "step": self._step, "curve": self._curve}
            buffer = io.BytesIO()
            np.savez(buffer, **about, **self._arrays)  # type: ignore[arg-type]
            player = self._finished or weights_of("", self._setups, self._seed, self._arrays)
            folder.write(PLAYER_FILE, player.as_file())
            folder.write(TRAINING_FILE, buffer.getvalue())

    def _milestones(self) -> Iterator["Milestone"]:
        setup = self.setup
        test_games = -(-self._test_games // setup.sides) * setup.sides
        for step, (*rate, par) in zip(self._tested_steps, self._curve, strict=False):
            yield Milestone(setup, self.field.label, step * GAMES_A_STEP, Measure(*rate), par, test_games)

    def confirmation(self, folder: RunFolder | None) -> Study:
        """Returns the study that sets the player against the field."""
        scope = Scope([self.setup], min(max(self._games // 2, 1_000), 200_000), self._seed)
        comparison = plan_comparison(scope, self._player(folder), self.field, [])
        note = "The effect comes from fresh deals, which training never saw."
        use = f"Use: {folder.path / PLAYER_FILE}" if folder else "It is not kept, since no `out` folder was given."

        def conclude(tables: Tables) -> Conclusion:
            [row] = tables[TrainedEffect]
            rate, par = percent(row.policy_rate.value, 1), percent(row.par, 1)
            return Conclusion(
                f"On fresh deals, the trained player wins {rate} against {row.field}, where par is {par}.", [use]
            )

        return replace(
            as_confirmation(comparison, TrainedEffect, list(self._milestones()), note),
            name="train",
            title=self._title,
            command=self.command,
            conclude=conclude,
            earlier_games=self._games_so_far,
        )

    def unconfirmed(self) -> Findings:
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


class TrainedEffect(Effect):
    """What the trained player gains over the field, on fresh deals."""

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_table(rows)


@dataclass(frozen=True)
class Milestone(SetupRow):
    """One test of the player during its training."""

    table, is_shown_first = "progress", True
    field: str
    games: int  # of training, so far
    win_rate: Measure
    par: float
    test_games: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first, last = rows[0], rows[-1]

        def title(figure: str, start: float, end: float) -> str:
            went = f"went from {percent(start, 0)} to {percent(end, 0)}"
            return f"In {last.games:,} games of training, its {figure} against {last.field} {went}"

        start, end = first.win_rate.value, last.win_rate.value
        subtitle = "Tested on deals that it never trained on. The band is the 95% interval, and the dashed line is par."
        points = [Point(row.games / 1000, row.win_rate.in_percent) for row in rows]
        plot = Lines("thousands of games of training", WIN_RATE, {"trained": points}, levels=[100 * last.par])
        played, if_lost = (
            Basis(setting(rows), f"{last.test_games:,} games for each test"),
            title("losses", 1 - start, 1 - end),
        )
        yield Chart(cls.table, title("win rate", start, end), subtitle, played, plot, title_if_lost=if_lost)
