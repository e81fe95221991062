"""A study: its plans, how their tallies become rows, and how the rows become words."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from simcards.core.game import Setup
from simcards.core.shell import exact_percent, option_words
from simcards.errors import InputError
from simcards.players.entrant import Entrant, Seating
from simcards.report.findings import Findings
from simcards.report.rows import Row, Tables, grouped
from simcards.report.wording import LEAD_WORDS
from simcards.run.plan import GROUPS, Plan
from simcards.run.tally import Tally
from simcards.text import listed

MAX_TALLY_BYTES = 72 * 2**20
MAX_LINEUPS = 50_000
_MOST_EXPLAINED = 3

Reader = Callable[[Sequence[Tally]], Iterable[Row]]


@dataclass(frozen=True)
class Stopping:
    """The rule for stopping before `--games`. Each table size of a study stops on its own."""

    precision: float | None = None
    until_decided: bool = False

    def __bool__(self) -> bool:
        return self.precision is not None or self.until_decided

    def is_met(self, rows: Iterable[Row], watched: tuple[type[Row], ...]) -> bool:
        """Returns whether the rows of the watched kinds are as precise or as decided as was asked."""
        rows = [row for row in rows if isinstance(row, watched)]
        if self.until_decided and any(row.is_undecided for row in rows):
            return False
        return self.precision is None or all(row.figure.high - row.figure.low <= 2 * self.precision for row in rows)

    @property
    def options(self) -> dict[str, object]:
        return {"precision": self.precision and exact_percent(self.precision), "until_decided": self.until_decided}


@dataclass(frozen=True)
class Part:
    """Some plans of equally many deals, and the function that reads rows from their tallies."""

    plans: Sequence[Plan]
    read: Reader
    watched: tuple[type[Row], ...]  # the tables whose intervals decide an early stop
    extras: Reader = lambda tallies: ()  # slower rows, made only once the games are over


class Conclusion(NamedTuple):
    """A study's answer in words."""

    lead: str
    details: Sequence[str] = ()
    caveats: Sequence[str] = ()

    @classmethod
    def of(cls, findings: Iterable[str], details: Sequence[str] = ()) -> "Conclusion":
        """Returns a conclusion that leads with as many findings as there is room for. Each must stand alone."""
        lead, *rest = findings
        while rest and len(f"{lead} {rest[0]}".split()) <= LEAD_WORDS:
            lead += f" {rest.pop(0)}"
        return cls(lead, [*([" ".join(rest)] if rest else []), *details])


@dataclass(frozen=True)
class Study:
    """All that is needed to play a study and to report it."""

    name: str
    subject: str  # the game or the question, for the folder's name
    title: str
    seed: int
    command: str
    parts: Sequence[Part]
    conclude: Callable[[Tables], Conclusion]
    stopping: Stopping = Stopping()
    claim: str = ""
    method: Sequence[str] = ()
    settings: object = None  # whatever else makes this study differ from another with the same plans
    earlier_games: int = 0  # those that were played to make the plans
    nicknames: Mapping[str, str] = field(default_factory=dict)  # what the words call a table of some policies
    described: Sequence[Entrant] = ()  # who its words describe, if not everybody who played
    tabulate: Callable[[list[Row]], Tables] = Tables

    def __post_init__(self) -> None:
        refuse_if_too_large(sum(8 * math.prod(plan.shape) for plan in self.plans))

    @property
    def plans(self) -> list[Plan]:
        return [plan for part in self.parts for plan in part.plans]

    def split(self, tallies: Sequence[Tally]) -> list[tuple[Part, list[Tally]]]:
        """Returns each part with its own tallies."""
        remaining = iter(tallies)
        return [(part, [next(remaining) for _ in part.plans]) for part in self.parts]

    def findings(self, tallies: Sequence[Tally], partial: bool = False) -> Findings:
        """Returns the tables and words for these tallies. A part with too few deals is left out."""
        rows: list[Row] = []
        is_short = False
        for part, parts_tallies in self.split(tallies):
            deals = {tally.deals for tally in parts_tallies}
            # Cut off unevenly, plans can still be set against each other once every group has deals.
            if min(deals) >= (1 if len(deals) == 1 else GROUPS):
                read = list(part.read(parts_tallies))
                is_short |= not self.stopping.is_met(read, part.watched)
                rows += read if partial else [*read, *part.extras(parts_tallies)]
        tables = self.tabulate(rows) if rows else Tables()
        conclusion = self.conclude(tables) if rows else Conclusion("No games were finished.")
        method = list(self.method)
        if self.stopping and not partial:
            method.append(self._how_it_stopped(is_short))
        return Findings(
            study=self.name,
            title=self.title,
            seed=self.seed,
            games=self.earlier_games + sum(tally.games for tally in tallies),
            command=self.command,
            tables=tables,
            claim=self.claim,
            lead=conclusion.lead,
            details=list(conclusion.details),
            caveats=list(conclusion.caveats),
            method=method,
            rules=rules_in_words(plan.setup for plan in self.plans),
            partial=partial,
            players=describe_players(
                self.described or [each for plan in self.plans for seating in plan.wanted for each in seating],
                self.nicknames,
            ),
        )

    def _how_it_stopped(self, is_short: bool) -> str:
        goal = " ".join(option_words(**self.stopping.options))
        return f"The cap of --games came before {goal} was met." if is_short else f"Play stopped once {goal} was met."


def refuse_if_too_large(tally_bytes: int, lineups: int = 0) -> None:
    """Raises InputError for a plan that would not fit in memory."""
    if tally_bytes > MAX_TALLY_BYTES or lineups > MAX_LINEUPS:
        need = f"{lineups:,} lineups" if lineups > MAX_LINEUPS else f"{tally_bytes / 2**20:,.0f} MB of tallies"
        raise InputError(
            f"this plan is too large to hold: it needs {need}, and the limits are {MAX_TALLY_BYTES // 2**20} MB and "
            f"{MAX_LINEUPS:,} lineups. Use fewer policies or table sizes."
        )


def rotated_plan(setup: Setup, seed: int, games: int, seatings: Iterable[Seating], is_twinned: bool = False) -> Plan:
    """Returns a plan with at least `games` games for each rate. A deal gives one for each side's seat."""
    return Plan(setup, seed, -(-games // setup.sides), tuple(seatings), is_twinned=is_twinned)


def describe_players(entrants: Iterable[Entrant], nicknames: Mapping[str, str]) -> dict[str, str]:
    """Returns each label's summary, with the meaning of each parameter that a label of that policy sets."""
    described: dict[str, str] = {}
    for versions in grouped(entrants, lambda entrant: entrant.policy.name).values():
        policy = versions[0].policy
        parameters = {name: each.policy.parameters[name] for each in versions for name in each.policy.settings}
        meanings = [f"{name} ({each.meaning})" for name, each in parameters.items() if each.meaning]
        settings = f" Set here: {listed(meanings)}." if 0 < len(meanings) <= _MOST_EXPLAINED else ""
        nickname = f"Called {nicknames[policy.name]} here. " if policy.name in nicknames else ""
        summary = f"{nickname}{policy.summary or 'A policy with no docstring.'}{settings}"
        described |= {entrant.label: summary for entrant in versions}
    return described


def rules_in_words(setups: Iterable[Setup]) -> dict[str, list[str]]:
    """Returns the rules by heading. Table sizes under the same rules share one, the default size if possible."""
    chosen: dict[str, Setup] = {}
    for setup in setups:
        heading = f"{setup.game.title}, {setup.rules_label}"
        if heading not in chosen or setup.players == setup.game.default_players:
            chosen[heading] = setup
    return {
        f"{heading} (as played by {setup.players})": setup.game.rules_in_words(setup)
        for heading, setup in chosen.items()
    }
