"""What the studies share: their table sizes, seed and stopping rule, and how many games they play."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from simcards.core import inputs
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import Count, read_count
from simcards.core.shell import command, exact_percent, short_count
from simcards.core.verdicts import DEFAULT_MARGIN
from simcards.players.entrant import Entrant
from simcards.report.result import Result
from simcards.run.pace import affordable_games
from simcards.run.plan import Plan
from simcards.run.run import Run
from simcards.run.study import Stopping, Study
from simcards.run.study_work import StudyWork
from simcards.text import notices

DEFAULT_GAMES = 1_000_000


GAMES_FOR_MANY_RATES = 200_000
EARLY_STOP_CAP = 100_000_000


@dataclass(frozen=True)
class Scope:
    """The options that studies share."""

    setups: Sequence[Setup]  # table sizes of one game, under the same rules
    games: int
    seed: int
    stopping: Stopping = field(default_factory=Stopping)
    margin: float = DEFAULT_MARGIN

    @property
    def game(self) -> SomeGame:
        return self.setups[0].game

    @property
    def span(self) -> tuple[str, int | str, str]:
        """The first cells of a row about all its table sizes."""
        sizes = ",".join(str(setup.players) for setup in self.setups) if self.setups[1:] else self.setups[0].players
        return self.game.name, sizes, self.setups[0].rules_text

    def command(self, name: str, *policies: Entrant | str, **options: object) -> str:
        return command(
            name,
            self.game.name,
            *(policy if isinstance(policy, str) else policy.spec for policy in policies),
            **options,
            **judging_options(self.margin, self.stopping),
            players=",".join(str(setup.players) for setup in self.setups),
            rule=self.setups[0].changed_rules,
            games=short_count(self.games),
            seed=self.seed,
        )


def read_scope(
    setups: Sequence[Setup],
    default_games: int,
    seed: Count,
    precision: float | str | None = None,
    until_decided: bool = False,
    margin: float | str = DEFAULT_MARGIN,
) -> Scope:
    return Scope(
        setups, default_games, inputs.read_seed(seed), read_stopping(precision, until_decided), read_margin(margin)
    )


def run_study(plan: Callable[[Scope], Study], scope: Scope, games: Count | None, run: Run) -> Result:
    chosen = choose_games(games, scope.games, scope.stopping, lambda games: plan(replace(scope, games=games)).plans)
    return run.carry_out(StudyWork(plan(replace(scope, games=chosen))))


def read_stopping(precision: float | str | None, until_decided: bool = False) -> Stopping:
    return Stopping(None if precision is None else inputs.read_fraction(precision, "--precision"), bool(until_decided))


def read_margin(margin: float | str) -> float:
    return inputs.read_fraction(margin, "--margin", zero_allowed=True)


def choose_games(
    games: Count | None, default: int, stopping: Stopping, plans_for: Callable[[int], Sequence[Plan]]
) -> int:
    if games is not None:
        return read_count(games)
    wanted = EARLY_STOP_CAP if stopping else default
    chosen = affordable_games(plans_for, wanted)
    if chosen < wanted:
        amount = f"at most {chosen:,}" if stopping else f"{chosen:,}"
        notices.info(
            "To save many minutes, this plays %s games for each rate, not %s. Choose with --games.",
            amount,
            f"{wanted:,}",
        )
    return chosen


def judging_options(margin: float, stopping: Stopping) -> dict[str, object]:
    return {"margin": None if margin == DEFAULT_MARGIN else exact_percent(margin), **stopping.options}
