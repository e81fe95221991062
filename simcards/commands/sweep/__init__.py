"""`sweep`: one parameter of a policy, or one rule, over a range of values, on common deals."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self, Unpack

from simcards.commands import options as o
from simcards.commands.effects import Effect, effects_plan, gain_of, judging, label_by, paired_effect
from simcards.commands.rates import PAIRING, score_of
from simcards.commands.scope import GAMES_FOR_MANY_RATES, Scope, read_scope, run_study
from simcards.commands.sweep.values import read_rule_values, read_vary
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import Setup
from simcards.core.house_rules import RuleValue
from simcards.core.parameters import Value
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN, Judge
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import policy_list, read_entrants, without_repeats
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Lines, Point
from simcards.report.result import Result
from simcards.report.rows import Endings, Rated, Row, Tables, distinct, grouped
from simcards.report.showing import grid, plus_minus
from simcards.report.wording import basis, gain_unit, percent, results_in_words, sizes_of
from simcards.run.plan import Plan, among
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study
from simcards.run.tally import Tally
from simcards.text import listed, spell

_Values = str | Mapping[str, Iterable[Any]]

_CAUTION = "The best of many values is flattered by luck: confirm it with compare on another seed."

_BANDS = "Bands are 95% intervals."


def sweep(
    game: o.Game,
    policy: o.Policy,
    vary: Annotated[_Values | None, Option("NAME=LO..HI", "Also NAME=LO..HI:STEP or NAME=A,B,C.")] = None,
    *,
    vary_rule: Annotated[_Values | None, Option("NAME=A,B,C", "Vary a rule instead, against --field.")] = None,
    field: o.Field = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    margin: o.Margin = DEFAULT_MARGIN,
    precision: o.Precision = None,
    **running: Unpack[Running],
) -> Result:
    """Varies one parameter, as in "hide_until=0..10" or {"hide_until": range(11)}, or one rule."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = read_scope(setups, GAMES_FOR_MANY_RATES, seed, precision, margin=margin)
        base, *fields = read_entrants(scope.game, [policy, *policy_list(field)], run.pool)
        if vary_rule is not None and vary is None:
            rule, choices = read_rule_values(scope.game, vary_rule)
            if rule in setups[0].changed_rules:
                raise InputError(f"{rule} is both set and varied. Leave it out of --rule and --variant.")
            if not fields:
                raise InputError("--vary-rule needs a --field: among its own kind, a policy is at par under any rule.")
            return run_study(
                lambda scope: plan_rule_sweep(scope, base, rule, choices, without_repeats(fields)), scope, games, run
            )
        if vary is None or vary_rule is not None:
            raise InputError("a sweep varies one thing. Give either --vary NAME=LO..HI or --vary-rule NAME=A,B,C.")
        name, values = read_vary(base.policy, vary)
        return run_study(
            lambda scope: plan_sweep(scope, base, name, values, without_repeats(fields)), scope, games, run
        )


@dataclass(frozen=True)
class CurvePoint(Rated):
    table = "curve"
    parameter: str
    value: Value | str  # a rule's may be a word
    policy: str
    field: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        fields, name = grouped(rows, lambda row: row.field), rows[0].parameter
        for field, own in fields.items():
            title = f"Win rate by {name} against {field}, by table size (columns)"
            yield grid(
                title, name, own, lambda row: (spell(row.value), row.players), lambda row: plus_minus(row.win_rate, row)
            )
        best = max(rows, key=lambda row: row.win_rate.value - row.par)
        wins = f"wins {percent(best.win_rate.value, 1)} with {best.players} players"
        if best.win_rate.low > best.par:
            title = f"{name}={spell(best.value)} is furthest above par: it {wins}"
        else:
            title = f"No value of {name} is clearly above par: the best {wins}"
        yield rate_curves(cls.table, title, "", rows)


def plan_sweep(scope: Scope, policy: Entrant, name: str, values: list[Value], named_fields: Sequence[Entrant]) -> Study:
    judge, fields = Judge(scope.margin), named_fields or [policy]
    varied = {value: policy.using(**{name: value}) for value in values}

    def read(tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        setup = tally.plan.setup
        for field in fields:
            for value, each in varied.items():
                yield CurvePoint(
                    setup, name, value, each.label, field.label, *score_of(tally, among(setup, each, field))
                )
                effect = paired_effect(tally, each, policy, field, judge)
                yield SweptEffect(**vars(effect), parameter=name, value=value)

    plans = [effects_plan(setup, [*varied.values(), policy], fields, scope.games, scope.seed) for setup in scope.setups]
    return Study(
        name="sweep",
        subject=scope.game.name,
        title=f"{scope.game.title}: {name} of {policy.label}",
        seed=scope.seed,
        command=scope.command(
            "sweep", policy, vary=f"{name}={_spelled(values)}", field=[each.spec for each in named_fields]
        ),
        parts=[Part([plan], read, (CurvePoint, SweptEffect)) for plan in plans],
        conclude=_conclude,
        stopping=scope.stopping,
        method=[PAIRING, judging(judge), _CAUTION],
        settings=(scope.margin, policy.label, name, values, [field.label for field in fields]),
    )


def _spelled(values: list[Value]) -> str:
    is_run = type(values[0]) is int and len(values) > 2 and values[-1] - values[0] == len(values) - 1
    return f"{values[0]}..{values[-1]}" if is_run else ",".join(map(spell, values))


def _conclude(tables: Tables) -> Conclusion:
    sentences = []
    for curve in grouped(tables[SweptEffect], lambda row: (row.players, row.field)).values():
        best = max(curve, key=lambda row: row.effect.value)
        if best.verdict == "helps":
            outcome = f"{best.setting} did best ({gain_of([best])} than {best.baseline})"
        else:
            outcome = f"no value of {best.parameter} clearly improves on {best.baseline}"
        sentences.append(f"With {sizes_of([best])}, against {best.field} opponents, {outcome}.")
    return Conclusion.of(sentences)


def plan_rule_sweep(
    scope: Scope, policy: Entrant, name: str, values: list[RuleValue], fields: Sequence[Entrant]
) -> Study:
    pairs = [(policy, field) for field in fields]
    read = functools.partial(rule_curve, name=name, pairs=pairs)
    return Study(
        name="sweep",
        subject=scope.game.name,
        title=f"{scope.game.title}: {policy.label} under each value of {name}",
        seed=scope.seed,
        command=scope.command(
            "sweep", policy, vary_rule=f"{name}={','.join(map(spell, values))}", field=[each.spec for each in fields]
        ),
        parts=[
            Part(rule_plans(setup, name, values, pairs, scope.games, scope.seed), read, (CurvePoint,))
            for setup in scope.setups
        ],
        conclude=_conclude_on_rule,
        stopping=scope.stopping,
        method=[PAIRING],
        settings=(policy.label, name, values, [field.label for field in fields]),
    )


def rule_plans(
    setup: Setup,
    name: str,
    values: Sequence[RuleValue],
    pairs: Sequence[tuple[Entrant, Entrant]],
    games: int,
    seed: int,
) -> list[Plan]:
    """For each value, each policy at a table of its field."""
    setups = [setup.game.setup(setup.players, setup.rules | {name: value}) for value in values]
    deals = -(-games // min(each.sides for each in setups))
    return [Plan(each, seed, deals, tuple(among(each, *pair) for pair in pairs)) for each in setups]


def rule_curve(tallies: Sequence[Tally], name: str, pairs: Sequence[tuple[Entrant, Entrant]]) -> Iterator[CurvePoint]:
    for policy, field in pairs:
        for tally in tallies:
            setup, score = tally.plan.setup, score_of(tally, among(tally.plan.setup, policy, field))
            yield CurvePoint(setup, name, setup.rules[name], policy.label, field.label, *score)


def _conclude_on_rule(tables: Tables) -> Conclusion:
    sentences = []
    for curve in grouped(tables[CurvePoint], lambda row: (row.players, row.field)).values():
        best, worst = (end(curve, key=lambda row: row.win_rate.value) for end in (max, min))
        verb, most, least = results_in_words(best, best.win_rate.value, worst.win_rate.value)
        outcome = f"{verb}s {most} under {best.parameter}={spell(best.value)}"
        if best.win_rate.low > worst.win_rate.high:
            outcome += f", and {least} under {worst.parameter}={spell(worst.value)}"
        elif curve[1:]:
            outcome += ", and about as many under the other values"
        if best.setup.sides != worst.setup.sides:
            outcome += f", where par is {percent(best.par, 0)} and {percent(worst.par, 0)}"
        sentences.append(f"With {sizes_of([best])}, against {best.field} opponents, {best.policy} {outcome}.")
    return Conclusion.of(sentences)


def rate_curves(
    name: str, title: str, axis: str, rows: Sequence[CurvePoint], names: Sequence[str] = (), goal: float = 0
) -> Chart:
    """Values such as deals:3 are placed by their number. Words, and values with `names`, go side by side."""
    values, fields = distinct(row.value for row in rows), distinct(row.field for row in rows)
    words = distinct(str(value).rpartition(":")[0] for value in values)
    is_counted = len(words) == 1 and words != [""]
    if len(names) != len(values):
        names = [] if is_counted or not isinstance(values[0], str) else list(map(spell, values))

    def place(value: Value | str) -> float:
        if names:
            return values.index(value)
        return int(value.rpartition(":")[2]) if isinstance(value, str) else value

    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: place(row.value)):
        label = f"{row.players} players, against {row.field}" if len(fields) > 1 else f"{row.players} players"
        lines.setdefault(label, []).append(Point(place(row.value), row.win_rate.in_percent, row.is_flagged))
    pars = distinct(round(100 * own[0].par, 1) for own in grouped(rows, lambda row: row.setup).values())
    levels = [*pars, 100 * goal] if goal else pars
    subtitle = f"Against {listed(fields)} opponents. {_BANDS} Dashed lines are par{' and the goal' if goal else ''}."
    axis = axis or (f"{rows[0].parameter}={words[0]}:N" if is_counted else rows[0].parameter)
    return Chart(name, title, subtitle, basis(rows), Lines(axis, "win rate (%)", lines, levels, None, True, names))


class Varied(Effect):
    """An effect with these fields among its columns."""

    parameter: str | None
    value: Value | None

    @property
    def setting(self) -> str:
        return f"{self.parameter}={spell(self.value)}"


@dataclass(frozen=True)
class SweptEffect(Varied):
    parameter: str
    value: Value

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effect_curves(cls.table, best_value(rows), "", rows)


def effect_curves(name: str, title: str, axis: str, rows: Sequence[Varied]) -> Chart:
    lines: dict[str, list[Point]] = {}
    for row, label in zip(rows, label_by(rows, "field", "rules", "baseline"), strict=True):
        point = Point(0 if row.value is None else row.value, row.effect.in_percent, row.is_flagged)
        lines.setdefault(", ".join(filter(None, [f"{row.players} players", label])), []).append(point)
    baselines, fields = distinct(row.baseline for row in rows), distinct(row.field for row in rows)
    subtitle = f"Compared with {listed(baselines)}, against {listed(fields)} opponents. {_BANDS}"
    plot = Lines(axis or str(rows[0].parameter), gain_unit(rows), lines, levels=[0], is_sweep=True)
    return Chart(name, title, subtitle, basis(rows), plot)


def best_value(effects: Sequence[Varied]) -> str:
    best = max(effects, key=lambda row: row.effect.value)
    if best.verdict != "helps":
        return f"No value of {best.parameter} clearly improves on {best.baseline}"
    return f"{best.setting} gains most, with {sizes_of([best])}: {gain_of([best])}"
