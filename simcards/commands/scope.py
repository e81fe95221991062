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
        """The game, players and rules of a row that is about all its table sizes."""
        first = self.setups[0]
        return self.game.name, self._sizes if len(self.setups) > 1 else first.players, first.rules_text

    @property
    def _sizes(self) -> str:
        return ",".join(str(setup.players) for setup in self.setups)

    def command(self, name: str, *policies: Entrant | str, **options: object) -> str:
        """Returns the command line that repeats a study with this scope."""
        return command(
            name,
            self.game.name,
            *(policy if isinstance(policy, str) else policy.spec for policy in policies),
            **options,
            **judging_options(self.margin, self.stopping),
            players=self._sizes,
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
    """Returns the scope that these options give, with the default number of games."""
    return Scope(
        setups, default_games, inputs.read_seed(seed), read_stopping(precision, until_decided), read_margin(margin)
    )


def read_stopping(precision: float | str | None, until_decided: bool = False) -> Stopping:
    """Returns the rule for stopping early that --precision and --until-decided give."""
    return Stopping(None if precision is None else inputs.read_fraction(precision, "--precision"), bool(until_decided))


def read_margin(margin: float | str) -> float:
    """Returns --margin as a fraction."""
    return inputs.read_fraction(margin, "--margin", zero_allowed=True)


def run_study(plan: Callable[[Scope], Study], scope: Scope, games: Count | None, run: Run) -> Result:
    """Settles the number of games, and returns the result of the study that `plan` makes with it."""
    chosen = choose_games(games, scope.games, scope.stopping, lambda games: plan(replace(scope, games=games)).plans)
    return run.carry_out(StudyWork(plan(replace(scope, games=chosen))))


def choose_games(
    games: Count | None, default: int, stopping: Stopping, plans_for: Callable[[int], Sequence[Plan]]
) -> int:
    """Returns --games if it is given, and otherwise the default, lowered with a notice if that would be slow."""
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
    """Returns the options that repeat this margin and stopping rule on a command line."""
    return {"margin": None if margin == DEFAULT_MARGIN else exact_percent(margin), **stopping.options}
