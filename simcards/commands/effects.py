"""The paired effect of playing one policy instead of another: its row, words, table and chart, for every study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from simcards.commands.rates import ending_rates, games_a_rate
from simcards.core.estimate import Estimate
from simcards.core.game import Setup
from simcards.core.shell import exact_percent
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant, Seating
from simcards.report.blocks import TextTable
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Dot, Dots, Sense
from simcards.report.rows import Endings, ScoredRow, by_size, distinct, grouped, varies
from simcards.report.showing import Line, flagged, interval, listing
from simcards.report.wording import (
    GAINED,
    basis,
    capitalised,
    counts_losses,
    gains_in_words,
    in_hundred,
    percent,
    setting,
    sizes_of,
    table_sizes,
)
from simcards.run.plan import Plan, among
from simcards.run.study import rotated_plan
from simcards.run.tally import Tally
from simcards.text import listed, plural

NEVER_CHANGED = "never-changed"
VERBS = {
    "helps": "helps",
    "hurts": "hurts",
    "no-difference": "makes no difference",
    "undecided": "is too close to call",
}
SHORT_VERDICTS = {
    "helps": "helps",
    "hurts": "hurts",
    "no-difference": "no difference",
    "undecided": "too close",
    NEVER_CHANGED: "never changed a move",
}
SKILLS = {"greedy": "a beginner", "expert": "a middling player", "master": "a strong player"}
COMPANIES = {"greedy": "beginners", "expert": "middling players", "master": "strong players"}
DOTS = "Lines through the dots are 95% intervals."
SENSES = {"helps": Sense.GOOD, "hurts": Sense.BAD}


class Arms(NamedTuple):
    """The two arms of a comparison, and the field that both of them play against."""

    policy: Entrant
    baseline: Entrant
    field: Entrant

    @property
    def labels(self) -> tuple[str, str, str]:
        """The labels of the field, the policy and the baseline, in the order of an Effect's columns."""
        return self.field.label, self.policy.label, self.baseline.label

    def seatings(self, setup: Setup) -> tuple[Seating, Seating]:
        """Returns the policy's table and the baseline's."""
        return among(setup, self.policy, self.field), among(setup, self.baseline, self.field)


@dataclass(frozen=True)
class Effect(ScoredRow):
    """A policy's gain in win rate over a baseline, against one field, with a verdict."""

    table = "effects"
    field: str
    policy: str
    baseline: str
    effect: Measure
    verdict: str
    verdict_low: float
    verdict_high: float
    never_differed: bool
    policy_rate: Measure
    baseline_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int

    @property
    def is_undecided(self) -> bool:
        return self.verdict == "undecided"

    @property
    def choice(self) -> str:
        """What it measures, as the subject of a sentence."""
        return f"playing {self.policy} instead of {self.baseline}"

    @property
    def labels(self) -> dict[str, str]:
        """The words that can tell it from another effect at the same table size."""
        rules = self.rule_change or self.setup.rules_label
        return {"policy": self.policy, "field": f"against {self.field}", "rules": rules, "baseline": self.baseline}


def effects_plan(setup: Setup, policies: Sequence[Entrant], fields: Sequence[Entrant], games: int, seed: int) -> Plan:
    """Returns a plan that plays each policy against each field, in every seat."""
    return rotated_plan(setup, seed, games, [among(setup, policy, field) for field in fields for policy in policies])


def effect_row(
    tally: Tally,
    labels: tuple[str, str, str],
    difference: Estimate,
    judge: Judge,
    rates: Sequence[Estimate],
    seatings: Sequence[Seating],
) -> Effect:
    """Returns the row for a difference of rates, with the judge's verdict.

    `labels` are those of the field, the policy and the baseline. `rates` are the last two's, at these `seatings`.
    """
    low, high = judge.interval(difference)
    return Effect(
        tally.plan.setup,
        *labels,
        effect=Measure.of_difference(difference),
        verdict=judge.verdict(low, high),
        verdict_low=low,
        verdict_high=high,
        never_differed=not difference.has_spread and abs(difference.value) < 1e-15,
        policy_rate=Measure.of_rate(rates[0]),
        baseline_rate=Measure.of_rate(rates[1]),
        par=tally.par(seatings[-1]),
        endings=ending_rates(tally.plan.setup, max(tally.unusual_rate(each).value for each in seatings)),
        games=games_a_rate(tally),
        deals=tally.deals,
    )


def paired_effect(tally: Tally, arms: Arms, judge: Judge) -> Effect:
    """Returns the policy's win rate less the baseline's, on the same deals."""
    seatings = arms.seatings(tally.plan.setup)
    policy, baseline = map(tally.win_rate, seatings)
    return effect_row(tally, arms.labels, policy - baseline, judge, [policy, baseline], seatings)


def judging(judge: Judge) -> str:
    """Returns the sentences of the small print that say how verdicts are reached."""
    margin = exact_percent(judge.margin).removesuffix("%")
    text = f"A gain that is surely within {margin} games in 100 of zero is no difference."
    if judge.cells > 1:
        text += f" Verdicts allow for multiple comparisons across the {judge.cells} headline cells (Bonferroni)."
    if judge.sequential:
        text += " Verdicts use a wider interval that allows for repeated looks (asymptotically, since its "
        text += "variance is estimated); the one shown is pointwise."
    return text


def gain_of(rows: Sequence[Effect]) -> str:
    """Returns a phrase such as "0.3 to 1.1 more losses in 100 games", for rows that all help or all hurt."""
    return gains_in_words(rows[0], [row.effect.value for row in rows])


def verdicts_by_size(rows: Sequence[Effect]) -> str:
    """Returns a predicate such as "helps with 2 players (4.7 fewer losses in 100 games) and hurts with ..."."""
    by_verdict = grouped(rows, lambda row: row.verdict)
    clauses = []
    for verdict, verb in VERBS.items():
        if own := by_verdict.get(verdict):
            gain = f" ({gain_of(own)})" if verdict in ("helps", "hurts") else ""
            clauses.append(f"{verb} with {sizes_of(own)}{gain}")
    return listed(clauses)


def overall(rows: Sequence[Effect]) -> str:
    """Returns one predicate for rows that may span fields and rules, such as "can help with 2 players"."""
    games = grouped(rows, lambda row: row.setup.game)
    if len(games) > 1:
        return "; ".join(f"in {game.title} {overall(own)}" for game, own in games.items())
    if len({(row.field, row.players) for row in rows}) == len(rows):
        cause = "the opponents"
    else:
        cause = "the rules" if varies(row.rules for row in rows) else "the player"
    verbs = {**VERBS, "can-help": "can help", "can-hurt": "can hurt", "depends": f"depends on {cause}"}
    return listed(f"{verbs[kind]} with {table_sizes(sizes)}" for kind, sizes in _sizes_by_outcome(rows).items())


def _sizes_by_outcome(rows: Sequence[Effect]) -> dict[str, list[int]]:
    """Returns table sizes by what all their rows add up to: a verdict, "can-help", "can-hurt" or "depends"."""
    sizes: dict[str, list[int]] = {}
    for players, own in by_size(rows).items():
        verdicts = {row.verdict for row in own}
        if len(verdicts) == 1:
            outcome = verdicts.pop()
        elif {"helps", "hurts"} <= verdicts:
            outcome = "depends"
        elif "helps" in verdicts:
            outcome = "can-help"
        elif "hurts" in verdicts:
            outcome = "can-hurt"
        else:
            outcome = "undecided"
        sizes.setdefault(outcome, []).append(players)
    for sure, leaning in (("helps", "can-help"), ("hurts", "can-hurt")):
        if leaning in sizes:  # the weaker claim is true of both, and shorter
            sizes[leaning] += sizes.pop(sure, [])
    return sizes


def never_differed(rows: Sequence[Effect]) -> list[str]:
    """Returns a sentence for each pair of different policies whose results were the same in every deal."""
    same = [row for row in rows if row.never_differed and row.policy != row.baseline]
    sentences = []
    for (policy, baseline, _), own in grouped(same, lambda row: (row.policy, row.baseline, row.rules)).items():
        if change := own[0].rule_change:
            claim = f"The rule {change} never changed the gain of {policy} over {baseline}"
        else:
            claim = f"{policy} and {baseline} never differed"
        sentences.append(f"{claim} in {plural(min(row.deals for row in own), 'deal')} ({setting(own)}).")
    return sentences


def label_by(rows: Sequence[Effect], *keys: str) -> list[str]:
    """Returns a label for each row, made of those of its labels with these keys that vary among the rows."""
    varying = [key for key in keys if varies(row.labels[key] for row in rows)]
    return [", ".join(row.labels[key] for key in varying) for row in rows]


def close_calls(rows: Sequence[Effect]) -> str:
    """Returns why a verdict may seem to contradict its interval, or nothing if none does."""
    verdicts = {row.verdict for row in rows if row.effect.low * row.effect.high > 0}
    reasons = {
        "undecided": "An interval that misses zero can be too close to call, since verdicts allow for repeated tests.",
        "no-difference": "No difference means too small to matter.",
    }
    return " ".join(reason for verdict, reason in reasons.items() if verdict in verdicts)


def noting_close_calls(table: TextTable, rows: Sequence[Effect]) -> TextTable:
    return replace(table, note=f"{table.note} {close_calls(rows)}".strip())


def effects_table(rows: Sequence[Effect], title: str = capitalised(GAINED)) -> TextTable:
    """Returns a table with a line for each effect."""
    policies_vary, baselines_vary = varies(row.policy for row in rows), varies(row.baseline for row in rows)
    is_lost = counts_losses(rows)
    outcome = "loses" if is_lost else "wins"

    def counted(row: Effect, rate: Measure) -> str:
        return flagged(percent(1 - rate.value if is_lost else rate.value, 1), row)

    def line(row: Effect) -> Line:
        return {
            "field": row.field,
            **({"policy": row.policy} if policies_vary else {}),
            **({"baseline": row.baseline} if baselines_vary else {}),
            "gain": flagged(in_hundred(row.effect.value), row),
            **interval(row.effect, in_hundred),
            "verdict": "never differed" if row.never_differed else SHORT_VERDICTS[row.verdict],
            outcome: counted(row, row.policy_rate),
            "otherwise": counted(row, row.baseline_rate),
            "par": percent(1 - row.par if is_lost else row.par, 1),
        }

    return noting_close_calls(listing(title, rows, line, with_endings=False), rows)


def effect_dot(series: str, row: Effect) -> Dot:
    """Returns an effect as a dot of a chart, coloured by its verdict."""
    note = f"{flagged(in_hundred(row.effect.value), row)}  {SHORT_VERDICTS[row.verdict]}"
    return Dot(series, row.effect.in_percent, note, SENSES.get(row.verdict, Sense.NEITHER))


def effects_chart(name: str, title: str, about: str, rows: Sequence[Effect]) -> Chart:
    """Returns a chart with a dot for each effect, grouped by table size."""
    games_vary = varies(row.setup.game for row in rows)
    needs_policy = len({(row.field, row.setup) for row in rows}) < len(rows)
    series = label_by(rows, "policy", "field", "rules") if needs_policy else label_by(rows, "field", "rules")
    groups: dict[str, list[Dot]] = {}
    for row, label in zip(rows, series, strict=True):
        game = f"{row.setup.game.title}, " if games_vary else ""
        groups.setdefault(f"{game}{row.players} players", []).append(effect_dot(label, row))
    fields = distinct(row.field for row in rows)
    opponents = f"The opponents are {fields[0]}." if len(fields) == 1 else ""
    return Chart(name, title, f"{about} {opponents} {DOTS} {close_calls(rows)}", basis(rows), Dots(GAINED, groups))
