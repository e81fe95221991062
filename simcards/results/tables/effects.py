"""Paired effects: the table that `compare`, `sweep`, `tune` and `ask` share, and its verdicts in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from simcards.results.blocks import Sheet
from simcards.results.charts import Chart, Dot, Dots
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Scored, by_size, grouped, varies
from simcards.results.showing import Line, flagged, interval, listing, plus_minus
from simcards.results.wording import basis, percent, points, points_span, setting, sizes_of, table_sizes
from simcards.text import listed, plural

AXIS = "effect on the win rate (percentage points)"
TITLE = "Effect on the win rate, in percentage points"
VERBS = {
    "helps": "helps",
    "hurts": "hurts",
    "no-difference": "makes no difference",
    "undecided": "is too close to call",
}


@dataclass(frozen=True)
class Effect(Scored):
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
    def choice(self) -> str:
        return f"playing {self.policy} instead of {self.baseline}"

    @property
    def labels(self) -> dict[str, str]:
        """What can tell it from another effect at the same table size."""
        rules = self.rule_change or self.setup.rules_label
        return {"policy": self.policy, "field": f"against {self.field}", "rules": rules, "baseline": self.baseline}


def label_by(rows: Sequence[Effect], *keys: str) -> list[str]:
    """For each row, those of these labels that vary."""
    varying = [key for key in keys if varies(row.labels[key] for row in rows)]
    return [", ".join(row.labels[key] for key in varying) for row in rows]


def effects_sheet(title: str, rows: Sequence[Effect]) -> Sheet:
    policies_vary, baselines_vary = varies(row.policy for row in rows), varies(row.baseline for row in rows)

    def line(row: Effect) -> Line:
        return {
            "players": str(row.players),
            "field": row.field,
            **({"policy": row.policy} if policies_vary else {}),
            **({"baseline": row.baseline} if baselines_vary else {}),
            "effect": flagged(points(row.effect.value), row),
            **interval(row.effect, points),
            "verdict": f"{row.verdict} (never differed)" if row.never_differed else row.verdict,
            "win rate": plus_minus(row.policy_rate, row),
            "baseline's": plus_minus(row.baseline_rate, row),
            "par": percent(row.par, 1),
        }

    return listing(title, rows, line)


def effects_chart(name: str, title: str, about: str, rows: Sequence[Effect]) -> Chart:
    is_told_by_setting = len({(row.field, row.rules, row.players) for row in rows}) == len(rows)
    series = label_by(rows, *([] if is_told_by_setting else ["policy"]), "field", "rules")
    groups: dict[str, list[Dot]] = {}
    for row, label in zip(rows, series, strict=True):
        note = f"{flagged(points(row.effect.value), row)}  {row.verdict.replace('-', ' ')}"
        dot = Dot(label or row.labels["field"], row.effect.in_percent, note)
        groups.setdefault(f"{row.players} players", []).append(dot)
    subtitle = f"{about} Dots are paired effects and lines their 95% intervals, where wider than the dot."
    if any(row.verdict == "no-difference" and row.effect.low * row.effect.high > 0 for row in rows):
        subtitle += " No difference means too small to matter."
    return Chart(name, title, subtitle, basis(rows), Dots(AXIS, groups))


def span_of(rows: Sequence[Effect]) -> str:
    return points_span(row.effect.value for row in rows)


def verdicts_by_size(rows: Sequence[Effect]) -> str:
    """Such as "helps with 2 players (+4.7 points) and hurts with 5 or 6 players (-1.1 to -0.3 points)"."""
    by_verdict = grouped(rows, lambda row: row.verdict)
    return listed(
        f"{verb} with {sizes_of(own)} ({span_of(own)} points)"
        for verdict, verb in VERBS.items()
        if (own := by_verdict.get(verdict))
    )


def overall_verdicts(rows: Sequence[Effect]) -> dict[str, list[int]]:
    """Table sizes by what all their rows add up to. Besides the verdicts: can-help, can-hurt and depends."""
    overall: dict[str, list[int]] = {}
    for players, own in by_size(rows).items():
        verdicts = {row.verdict for row in own}
        if len(verdicts) == 1:
            kind = verdicts.pop()
        elif {"helps", "hurts"} <= verdicts:
            kind = "depends"
        else:
            kind = "can-help" if "helps" in verdicts else "can-hurt" if "hurts" in verdicts else "undecided"
        overall.setdefault(kind, []).append(players)
    for sure, leaning in (("helps", "can-help"), ("hurts", "can-hurt")):
        if leaning in overall:  # the weaker claim is true of both, and shorter
            overall[leaning] += overall.pop(sure, [])
    return overall


def overall(rows: Sequence[Effect]) -> str:
    """One predicate for rows that may span fields and rules, such as "helps with 2 players and hurts with 6"."""
    games = grouped(rows, lambda row: row.setup.game)
    if len(games) > 1:
        return "; ".join(f"in {game.title} {overall(own)}" for game, own in games.items())
    if len({(row.field, row.players) for row in rows}) == len(rows):
        cause = "the opponents"
    else:
        cause = "the rules" if varies(row.rules for row in rows) else "the player"
    verbs = {**VERBS, "can-help": "can help", "can-hurt": "can hurt", "depends": f"depends on {cause}"}
    return listed(f"{verbs[kind]} with {table_sizes(sizes)}" for kind, sizes in overall_verdicts(rows).items())


def never_differed(rows: Sequence[Effect]) -> list[str]:
    same = [row for row in rows if row.never_differed and row.policy != row.baseline]
    sentences = []
    for (policy, baseline, _), own in grouped(same, lambda row: (row.policy, row.baseline, row.rules)).items():
        if change := own[0].rule_change:
            claim = f"The rule {change} never changed the gain of {policy} over {baseline}"
        else:
            claim = f"{policy} and {baseline} never differed"
        sentences.append(f"{claim} in {plural(min(row.deals for row in own), 'deal')} ({setting(own)}).")
    return sentences
