"""`sweep` varies one parameter of a policy, or one rule, over a range of values, on common deals."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self, Unpack

from simcards.commands import options as o
from simcards.commands.compare import comparison_plan, comparison_rows
from simcards.commands.effects import Arms, Effect, gain_of, judging, label_by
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
from simcards.report.rows import Endings, Row, Tables, WinRateRow, distinct, grouped
from simcards.report.showing import WIN_RATE, grid, plus_minus
from simcards.report.wording import GAINED, basis, capitalised, percent, results_in_words, sizes_of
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
        fields = without_repeats(fields)
        if vary is not None and vary_rule is None:
            name, values = read_vary(base.policy, vary)
            return run_study(lambda scope: _plan_sweep(scope, base, name, values, fields), scope, games, run)
        if vary is not None or vary_rule is None:
            raise InputError("a sweep varies one thing. Give either --vary NAME=LO..HI or --vary-rule NAME=A,B,C.")
        rule, choices = read_rule_values(scope.game, vary_rule)
        if rule in setups[0].changed_rules:
            raise InputError(f"{rule} is both set and varied. Leave it out of --rule and --variant.")
        if not fields:
            raise InputError("--vary-rule needs a --field: among its own kind, a policy is at par under any rule.")
        return run_study(lambda scope: _plan_rule_sweep(scope, base, rule, choices, fields), scope, games, run)


def _plan_sweep(
    scope: Scope, policy: Entrant, name: str, values: list[Value], named_fields: Sequence[Entrant]
) -> Study:
    judge, fields = Judge(scope.margin), named_fields or [policy]
    arms = sweep_arms(policy, name, values, policy, fields)

    def read(tallies: Sequence[Tally]) -> list[Row]:
        return [*_parameter_curve(arms, name, tallies), *swept_effects(arms, name, judge, tallies)]

    plans = [comparison_plan(arms, setup, scope.games, scope.seed) for setup in scope.setups]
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


def sweep_arms(
    policy: Entrant, name: str, values: Sequence[Value], baseline: Entrant, fields: Sequence[Entrant]
) -> list[Arms]:
    """Returns the policy with each value of a parameter, against each field. The default field is the baseline."""
    varied = [policy.using(**{name: value}) for value in values]
    return [Arms(each, baseline, field) for field in fields or [baseline] for each in varied]


def _spelled(values: list[Value]) -> str:
    """Returns values as --vary takes them, with a run of whole numbers as LO..HI."""
    is_run = type(values[0]) is int and len(values) > 2 and values[-1] - values[0] == len(values) - 1
    return f"{values[0]}..{values[-1]}" if is_run else ",".join(map(spell, values))


def _plan_rule_sweep(
    scope: Scope, policy: Entrant, name: str, values: list[RuleValue], fields: Sequence[Entrant]
) -> Study:
    read = functools.partial(rule_curve, policy, fields, name)
    return Study(
        name="sweep",
        subject=scope.game.name,
        title=f"{scope.game.title}: {policy.label} under each value of {name}",
        seed=scope.seed,
        command=scope.command(
            "sweep", policy, vary_rule=f"{name}={','.join(map(spell, values))}", field=[each.spec for each in fields]
        ),
        parts=[
            Part(rule_plans(policy, fields, name, values, setup, scope.games, scope.seed), read, (CurvePoint,))
            for setup in scope.setups
        ],
        conclude=_conclude_on_rule,
        stopping=scope.stopping,
        method=[PAIRING],
        settings=(policy.label, name, values, [field.label for field in fields]),
    )


def rule_plans(
    policy: Entrant,
    fields: Sequence[Entrant],
    name: str,
    values: Sequence[RuleValue],
    setup: Setup,
    games: int,
    seed: int,
) -> list[Plan]:
    """Returns a plan for each value of a rule, which plays the policy against each field."""
    setups = [setup.game.setup(setup.players, setup.rules | {name: value}) for value in values]
    deals = common_deals(setups, games)
    return [Plan(each, seed, deals, tuple(among(each, policy, field) for field in fields)) for each in setups]


def common_deals(setups: Sequence[Setup], games: int) -> int:
    """Returns how many deals give a rate this many games at every setup. A deal gives one for each side."""
    fewest_sides = min(each.sides for each in setups)
    return (games + fewest_sides - 1) // fewest_sides


@dataclass(frozen=True)
class CurvePoint(WinRateRow):
    """A win rate at one value of a parameter or a rule."""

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
        name = rows[0].parameter
        for own in grouped(rows, lambda row: row.field).values():
            yield _curve_sheet(f"Win rate by {name}", own)
        best = max(rows, key=lambda row: row.win_rate.value - row.par)
        if best.win_rate.low > best.par:
            title = f"{name}={spell(best.value)} beats par by most, with {best.players} players"
        else:
            title = f"No value of {name} clearly beats par"
        yield rate_curves(cls.table, title, "", rows)


class ParameterEffect(Effect):
    """An effect that has a parameter and its value among its columns."""

    parameter: str | None
    value: Value | None

    @property
    def setting(self) -> str:
        """Its parameter and value, as they are typed."""
        return f"{self.parameter}={spell(self.value)}"


@dataclass(frozen=True)
class SweptEffect(ParameterEffect):
    """The effect of one value, instead of the policy as it was given."""

    parameter: str
    value: Value

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effect_curves(cls.table, best_value(rows), "", rows)


def _parameter_curve(arms: Sequence[Arms], name: str, tallies: Sequence[Tally]) -> Iterator[CurvePoint]:
    [tally] = tallies
    setup = tally.plan.setup
    for policy, _, field in arms:
        score = score_of(tally, among(setup, policy, field))
        yield CurvePoint(setup, name, policy.policy.values[name], policy.label, field.label, *score)


def swept_effects(arms: Sequence[Arms], name: str, judge: Judge, tallies: Sequence[Tally]) -> Iterator[SweptEffect]:
    """Yields the comparison of each of the `sweep_arms`, with its value of the parameter."""
    for each, row in zip(arms, comparison_rows(arms, judge, tallies), strict=True):
        yield SweptEffect(**vars(row), parameter=name, value=each.policy.policy.values[name])


def rule_curve(policy: Entrant, fields: Sequence[Entrant], name: str, tallies: Sequence[Tally]) -> Iterator[CurvePoint]:
    """Yields the policy's win rate against each field under each value, from the tallies of the `rule_plans`."""
    for field in fields:
        for tally in tallies:
            setup = tally.plan.setup
            score = score_of(tally, among(setup, policy, field))
            yield CurvePoint(setup, name, setup.rules[name], policy.label, field.label, *score)


def _conclude(tables: Tables) -> Conclusion:
    sentences = []
    for curve in grouped(tables[SweptEffect], lambda row: (row.players, row.field)).values():
        best = max(curve, key=lambda row: row.effect.value)
        if best.verdict == "helps":
            outcome = f"{best.setting} did best ({gain_of([best])} than {best.baseline})"
        else:
            outcome = no_value_helps(best)
        sentences.append(f"With {sizes_of([best])}, against {best.field} opponents, {outcome}.")
    return Conclusion.of(sentences)


def _conclude_on_rule(tables: Tables) -> Conclusion:
    sentences = []
    for curve in grouped(tables[CurvePoint], lambda row: (row.players, row.field)).values():
        best = max(curve, key=lambda row: row.win_rate.value)
        worst = min(curve, key=lambda row: row.win_rate.value)
        verb, most, least = results_in_words(best, best.win_rate.value, worst.win_rate.value)
        outcome = f"{verb}s {most} under {best.parameter}={spell(best.value)}"
        if best.win_rate.low > worst.win_rate.high:
            outcome += f", and {least} under {worst.parameter}={spell(worst.value)}"
        elif len(curve) > 1:
            outcome += ", and about as many under the other values"
        if best.setup.sides != worst.setup.sides:
            outcome += f", where par is {percent(best.par, 0)} and {percent(worst.par, 0)}"
        sentences.append(f"With {sizes_of([best])}, against {best.field} opponents, {best.policy} {outcome}.")
    return Conclusion.of(sentences)


def best_value(effects: Sequence[ParameterEffect]) -> str:
    """Returns a title that names the value with the largest gain."""
    best = max(effects, key=lambda row: row.effect.value)
    if best.verdict != "helps":
        return capitalised(no_value_helps(best))
    return f"{best.setting} gains most, with {sizes_of([best])}: {100 * best.effect.value:.1f} games in 100"


def no_value_helps(row: ParameterEffect) -> str:
    """Returns the clause for a sweep that found nothing better than this row's baseline."""
    return f"no value of {row.parameter} clearly improves on {row.baseline}"


def _curve_sheet(title: str, rows: Sequence[CurvePoint]) -> Block:
    """Returns the win rates against one field, with a line for each value and a column for each table size."""
    return grid(
        f"{title} against {rows[0].field}, by table size (columns)",
        rows[0].parameter,
        rows,
        lambda row: (spell(row.value), row.players),
        lambda row: plus_minus(row.win_rate, row),
    )


def rate_curves(
    name: str, title: str, axis: str, rows: Sequence[CurvePoint], names: Sequence[str] = (), goal: float = 0
) -> Chart:
    """Returns a chart of win rates by value, with a line for each table size and field.

    Values such as deals:3 are placed by their number. Words, and values that have `names`, go side by side.
    """
    values, fields = distinct(row.value for row in rows), distinct(row.field for row in rows)
    words = distinct(str(value).rpartition(":")[0] for value in values)
    is_counted = len(words) == 1 and words != [""]
    if len(names) != len(values):
        are_words = isinstance(values[0], str) and not is_counted
        names = list(map(spell, values)) if are_words else []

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
    subtitle = f"The opponents are {listed(fields)}. {_BANDS} Dashed lines are par{' and the goal' if goal else ''}."
    axis = axis or (f"{rows[0].parameter}={words[0]}:N" if is_counted else rows[0].parameter)
    plot = Lines(axis, WIN_RATE, lines, levels, is_sweep=True, x_names=names)
    return Chart(name, title, subtitle, basis(rows), plot, title_if_lost=title)


def effect_curves(name: str, title: str, axis: str, rows: Sequence[ParameterEffect]) -> Chart:
    """Returns a chart of effects by value, with a line for each table size, field and set of rules."""
    lines: dict[str, list[Point]] = {}
    for row, label in zip(rows, label_by(rows, "field", "rules", "baseline"), strict=True):
        point = Point(0 if row.value is None else row.value, row.effect.in_percent, row.is_flagged)
        lines.setdefault(", ".join(filter(None, [f"{row.players} players", label])), []).append(point)
    baselines, fields = distinct(row.baseline for row in rows), distinct(row.field for row in rows)
    subtitle = f"Compared with {listed(baselines)}, against {listed(fields)} opponents. {_BANDS}"
    plot = Lines(axis or str(rows[0].parameter), GAINED, lines, levels=[0], is_sweep=True)
    return Chart(name, title, subtitle, basis(rows), plot)
