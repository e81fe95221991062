"""What every kind of section has, and what those that measure effects share."""

import abc
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from simcards.commands.ask.grid import Grid
from simcards.commands.ask.keys import Flag, Text, Texts, blaming
from simcards.commands.ask.rows import SectionEffect, SectionText, effects_of
from simcards.commands.compare import comparison_plan, comparison_rows
from simcards.commands.effects import Arms, Effect
from simcards.commands.scope import DEFAULT_GAMES
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, read_entrants, without_repeats
from simcards.players.pool import Pool
from simcards.report.blocks import Block
from simcards.report.rows import Row, SetupRow, Tables, distinct, grouped, sizes_default_first, varies
from simcards.report.wording import GAINED, capitalised, results_in_words, table_of
from simcards.run.plan import Plan
from simcards.run.study import Part
from simcards.run.tally import Tally

OPPOSITE = {"helps": "hurts", "hurts": "helps"}
_NO_FIELDS: tuple[str, ...] = ()


class Terms(NamedTuple):
    """What holds for all the sections of one run."""

    games: int | None  # None: each plays as many as its file says
    seed: int
    judge: Judge
    jobs: int


@dataclass(frozen=True, kw_only=True)
class Section(abc.ABC):
    """One [[section]] of a study file. A kind adds the keys of its own as fields."""

    kind: ClassVar[str]
    rotates_seats: ClassVar[bool] = True
    keeps_its_sizes: ClassVar[bool] = False  # --players may narrow its table sizes, but not add others
    watched: ClassVar[type[Row]] = SectionEffect  # the table whose intervals decide an early stop

    index: int
    opponent_names: Mapping[str, str]  # the question's plain names for fields
    overrides: Mapping[str, object] = field(default_factory=dict)  # those of its rules that the command line set

    game: SomeGame
    policies: Texts
    title: Text
    players: Sequence[int] = ()
    rules: Mapping[str, object] = field(default_factory=dict)
    variants: Texts = ()
    games: int | None = None
    about: Text = ""
    subject: Text = ""
    player: Text = ""
    headline: Flag = True
    thorough: Flag = False

    # These have no annotation, so they are keys only of the kinds that declare them.
    # A kind that requires one declares it with a bare field(), which drops the default here.
    baseline = ""
    fields = _NO_FIELDS
    axis = ""
    otherwise = ""
    yardstick = False
    if_helps = ""
    if_hurts = ""

    def validate(self) -> None:  # noqa: B027 (most kinds have nothing to add)
        """Raises BadKeyError for a mistake that the types of the keys let through."""

    # What it plays

    @property
    def opponents(self) -> Sequence[str]:
        """The policies that `--field` can pick it out by."""
        return self.fields or ([self.baseline] if self.baseline else self.policies)

    @property
    def all_setups(self) -> list[Setup]:
        """Each of its table sizes under each of its variants."""
        variants: Sequence[str | None] = self.variants or [None]
        return distinct(self.game.setup(size, self.rules, variant) for variant in variants for size in self.players)

    @property
    def setups(self) -> list[Setup]:
        """The setups at which it has something to measure."""
        return self.all_setups

    @property
    def clashes(self) -> list[str]:
        """A clause for each thing that it leaves out, because that would set a rule against itself."""
        return []

    def load(self, folder: Path, other_fields: Sequence[PolicyLike], pool: Pool) -> list[Arms]:
        """Loads its policies, and returns what it measures at each setup. Any `other_fields` replace its own."""

        def entrants(key: str, names: Sequence[str]) -> list[Entrant]:
            with blaming(key):
                return without_repeats(read_entrants(self.game, names, pool, folder))

        policies = entrants("policies", self.policies)
        baseline = entrants("baseline", [self.baseline])[0] if self.baseline else None
        fields = without_repeats(read_entrants(self.game, other_fields, pool)) or entrants("fields", self.fields)
        return self.arms(policies, baseline, fields)

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        """Returns each policy in each field. The baseline and the field stand in for each other if one is missing."""
        return [
            Arms(policy, baseline or opponent, opponent)
            for policy in policies
            for opponent in fields or [baseline or policy]
        ]

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        """Returns how many verdicts it gives at one setup, for the judge to allow for."""
        return len(arms)

    @property
    def usual_games(self) -> int:
        return self.games or DEFAULT_GAMES

    def parts(self, arms: Sequence[Arms], setup: Setup, terms: Terms) -> Iterator[Part]:
        """Yields its share of the question's study at one setup."""
        plans = self.plans(arms, setup, terms.games or self.usual_games, terms.seed)
        yield Part(plans, functools.partial(self.read, arms, terms.judge), (self.watched,))

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        """Returns the plans of the study that it wraps, which for most kinds is a comparison."""
        return [comparison_plan(arms, setup, games, seed)]

    # Its rows

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterable[Row]:
        """Returns that study's rows, labelled as this section's. There is a tally for each plan."""
        return map(self.labelled, comparison_rows(arms, judge, tallies))

    def labelled(self, effect: Effect, **columns: Any) -> SectionEffect:
        """Returns a study's effect as a row of this section."""
        variants = (name for name in self.variants if self.game.setup(effect.players, self.rules, name) == effect.setup)
        usual: dict[str, Any] = {
            "subject": self.topic,
            "player": effect.policy,
            "who": self.player if len(self.policies) == 1 else effect.policy * bool(self.subject),
            "opponents": self.opponent_names.get(effect.field, ""),
            "variant": next(variants, ""),
        }
        return SectionEffect(**vars(effect), section=self.title, headline=self.headline, **usual | columns)

    def rows(self, tables: Tables) -> Sequence[SetupRow]:
        """Returns its rows of its main table."""
        return effects_of(self.title, tables)

    # Its words

    @property
    def topic(self) -> str:
        """What it measures, as the subject of a sentence, if that has a name."""
        return self.subject

    @property
    def description(self) -> str:
        return self.about

    def name_of(self, field: str) -> str:
        """Returns what the question calls a table of this policy."""
        return self.opponent_names.get(field, f"{field} opponents")

    def first_field(self, tables: Tables) -> str:
        """Returns the label of the opponents in its first row."""
        return effects_of(self.title, tables)[0].field

    def who(self, tables: Tables) -> str:
        """Returns who plays whom in its first row, such as "a beginner against strong players"."""
        opponents = f"{'against' if self.rotates_seats else 'among'} {self.name_of(self.first_field(tables))}"
        return f"{self.player} {opponents}" if self.player else opponents

    def lead(self, tables: Tables) -> list[str]:
        """Returns its sentences for the lead."""
        return [f"{self.summary(tables)}."]

    @abc.abstractmethod
    def summary(self, tables: Tables) -> str:
        """Returns what it found, in one sentence without a full stop."""

    @abc.abstractmethod
    def finding(self, tables: Tables) -> str:
        """Returns its evidence in full sentences."""

    # Its charts and tables. A saved run has only rows, so these are drawn without a section.

    @classmethod
    @abc.abstractmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        """Yields its chart, under this name, and its tables."""

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        """Yields the small table that goes with the lead, if any. EffectSections share one that is made elsewhere."""
        yield from ()


class EffectSection(Section):
    """A kind of section whose every row answers a yes-or-no question with a verdict of its own."""

    has_results: ClassVar[bool] = True  # an effect is the difference of its row's two rates

    def lead(self, tables: Tables) -> list[str]:
        """Returns nothing, since the lead speaks of all such sections together."""
        return []

    def example(self, rows: Sequence[SectionEffect]) -> str:
        """Returns a sentence with the two results of one clear row, at the usual table size if possible."""
        row = next((row for own in sizes_default_first(rows) for row in own if row.verdict in OPPOSITE), None)
        return self._in_two_results(row) if row and self.has_results else ""

    def _in_two_results(self, row: SectionEffect) -> str:
        verb, result, other = results_in_words(row, row.policy_rate.value, row.baseline_rate.value)
        against = "" if row.is_among_equals else f" against {row.opponents_name}"
        doing = f"{row.who} {verb}s" if row.who else f"you {verb}"
        return f"At {table_of(row)}{against}, {doing} {result} instead of {other}."

    def summary(self, tables: Tables) -> str:
        choices = grouped(effects_of(self.title, tables), lambda row: row.topic).values()
        return ". ".join(Grid(rows).gist() for rows in choices)

    def finding(self, tables: Tables) -> str:
        rows = effects_of(self.title, tables)
        extremes = "" if varies(row.topic for row in rows) else Grid(rows).extremes()
        return " ".join(filter(None, [f"{self.summary(tables)}.", extremes, _beside_the_headline(rows, tables)]))

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        grid = Grid(effects_of(text.section, tables))
        yield grid.chart(name, text.otherwise)
        yield grid.gains(f"{capitalised(GAINED)}, with {grid.intervals}. {grid.company()}", with_intervals=True)
        if cls.has_results and text.headline:
            yield grid.results()


def _with_headline_rows(rows: Sequence[SectionEffect], tables: Tables) -> list[tuple[SectionEffect, SectionEffect]]:
    """Pairs each row that checks a headline result with it. A player that the headline lacks meets its last one."""
    headline, pairs = [row for row in tables[SectionEffect] if row.headline], []
    main = grouped(headline, lambda row: (row.topic, row.setup.game, row.players))
    for row in rows:
        alike = main.get((row.topic, row.setup.game, row.players))
        if alike and not row.headline and row.parameter is None:
            pairs.append((row, next((other for other in alike if other.player == row.player), alike[-1])))
    return pairs


def reversals(rows: Sequence[SectionEffect], tables: Tables) -> list[SectionEffect]:
    """Returns the rows that help where the headline's result hurts, or the other way round."""
    return [row for row, main in _with_headline_rows(rows, tables) if OPPOSITE.get(row.verdict) == main.verdict]


def _beside_the_headline(rows: Sequence[SectionEffect], tables: Tables) -> str:
    """Returns a sentence on whether a check bears the headline out, or nothing if the rows check nothing."""
    pairs, reversed_rows = _with_headline_rows(rows, tables), reversals(rows, tables)
    if len(reversed_rows) > 1:
        return f"That reverses the main result in {len(reversed_rows)} of these {len(pairs)} cases."
    if reversed_rows:
        return f"That reverses the main result {Grid(rows).place(reversed_rows[0])}."
    if not pairs:
        return ""
    if all(row.verdict == main.verdict and not row.is_undecided for row, main in pairs):
        return "That bears the main result out."
    return "Nothing here reverses the main result."


def with_change(setup: Setup, change: str) -> Setup:
    """Returns a setup with one of a section's `changes` of rules, such as "hand=6"."""
    return setup.game.setup(setup.players, setup.rules | parse_settings(change, "rule"))
