"""The shape that all studies share."""

import math
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.results import wording
from simcards.results.findings import Findings, Tables, merge
from simcards.runner.plan import GROUPS, Plan, Seating
from simcards.runner.tally import Tally
from simcards.runner.transcripts import rule_arguments

MAX_TALLY_BYTES = 72 * 2**20
MAX_LINEUPS = 50_000

Reader = Callable[[Sequence[Tally]], Tables]


@dataclass(frozen=True)
class Stopping:
    """When to stop before `--games`. Each table size of a study stops on its own."""

    precision: float | None = None
    until_decided: bool = False

    def __bool__(self) -> bool:
        return self.precision is not None or self.until_decided

    def is_met(self, tables: Tables, watched: Sequence[str]) -> bool:
        rows = [row for name in watched for row in tables.get(name, [])]
        precise = self.precision is None or all(row["ci_high"] - row["ci_low"] <= 2 * self.precision for row in rows)
        return precise and not (self.until_decided and any(row["verdict"] == "undecided" for row in rows))

    @property
    def arguments(self) -> list[object]:
        precision = [] if self.precision is None else ["--precision", wording.exact_percent(self.precision)]
        return [*precision, *["--until-decided"] * self.until_decided]


@dataclass(frozen=True)
class Part:
    """Plans of equally many deals, and how to read them."""

    plans: Sequence[Plan]
    read: Reader
    watched: Sequence[str]  # the tables whose intervals decide an early stop
    extras: Reader = lambda tallies: {}  # slower tables, made only once the games are over


@dataclass(frozen=True)
class Study:
    name: str
    subject: str  # the game or the question, for the folder's name
    title: str
    seed: int
    command: str
    parts: Sequence[Part]
    conclude: Callable[[Tables], tuple[str, list[str]]]  # the lead and the details
    stopping: Stopping = field(default_factory=Stopping)
    claim: str = ""
    method: Sequence[str] = ()
    settings: object = None  # whatever else makes this study differ from another with the same plans
    earlier_games: int = 0  # those that were played to make the plans
    framing: Callable[[Tables], Tables] = lambda tables: tables  # last changes to the merged tables

    def __post_init__(self) -> None:
        refuse_if_too_large(sum(8 * math.prod(plan.shape) for plan in self.plans))

    @property
    def plans(self) -> list[Plan]:
        return [plan for part in self.parts for plan in part.plans]

    def split(self, tallies: Sequence[Tally]) -> list[tuple[Part, list[Tally]]]:
        remaining = iter(tallies)
        return [(part, [next(remaining) for _ in part.plans]) for part in self.parts]

    def findings(self, tallies: Sequence[Tally], partial: bool = False) -> Findings:
        tables, short = [], False
        for part, own in self.split(tallies):
            deals = {tally.deals for tally in own}
            # Cut off unevenly, plans can still be set against each other once every group has deals.
            if min(deals) >= (1 if len(deals) == 1 else GROUPS):
                tables += [part.read(own), {} if partial else part.extras(own)]
                short |= not self.stopping.is_met(tables[-2], part.watched)
        merged = self.framing(merge(tables)) if tables else {}
        lead, details = self.conclude(merged) if tables else ("No games were finished.", [])
        return Findings(
            study=self.name,
            title=self.title,
            seed=self.seed,
            games=self.earlier_games + sum(tally.games for tally in tallies),
            command=self.command,
            tables=merged,
            claim=self.claim,
            lead=lead,
            details=details,
            method=[*self.method, *([] if partial else self._how_it_stopped(short))],
            rules=rules_in_words(plan.setup for plan in self.plans),
            partial=partial,
        )

    def _how_it_stopped(self, short: bool) -> list[str]:
        if not self.stopping:
            return []
        goal = " ".join(map(str, self.stopping.arguments))
        return [f"The cap of --games came before {goal} was met." if short else f"Play stopped once {goal} was met."]


def refuse_if_too_large(tally_bytes: int, lineups: int = 0) -> None:
    if tally_bytes > MAX_TALLY_BYTES or lineups > MAX_LINEUPS:
        need = f"{lineups:,} lineups" if lineups > MAX_LINEUPS else f"{tally_bytes / 2**20:,.0f} MB of tallies"
        raise InputError(
            f"this plan is too large to hold: it needs {need}, and the limits are {MAX_TALLY_BYTES // 2**20} MB and "
            f"{MAX_LINEUPS:,} lineups. Use fewer policies or table sizes."
        )


def rotated_plan(setup: Setup, seed: int, games: int, seatings: Iterable[Seating]) -> Plan:
    """A deal gives a rate one game for each side's seat."""
    return Plan(setup, seed, -(-games // setup.sides), tuple(seatings))


def rules_in_words(setups: Iterable[Setup]) -> dict[str, list[str]]:
    """Table sizes under the same rules share one entry: that of the default size, if it is among them."""
    chosen: dict[str, Setup] = {}
    for setup in setups:
        heading = f"{setup.game.title}, {setup.rules_text or 'default rules'}"
        if heading not in chosen or setup.players == setup.game.default_players:
            chosen[heading] = setup
    return {
        f"{heading} (as played by {setup.players})": setup.game.rules_in_words(setup)
        for heading, setup in chosen.items()
    }


def command_line(name: str, setups: Sequence[Setup], *words: object, games: int, seed: int) -> str:
    sizes = ",".join(str(setup.players) for setup in setups)
    shared = ["--players", sizes, *rule_arguments(setups[0]), "--games", wording.short_count(games), "--seed", seed]
    return shlex.join(map(str, ["simcards", name, setups[0].game.name, *words, *shared]))
