"""One parameter of a policy, or one rule, over a range of values, on common deals."""

import functools
from collections.abc import Iterator, Sequence

from simcards.core.game import Setup
from simcards.core.options import RuleValue
from simcards.core.parameters import Value
from simcards.players.entrant import Entrant
from simcards.results.rows import Row, Tables, grouped
from simcards.results.tables.effects import gain_of
from simcards.results.tables.sweep import CurvePoint, SweptEffect
from simcards.results.wording import percent, results_in_words, sizes_of
from simcards.runner.plan import Plan, among
from simcards.runner.tally import Tally
from simcards.stats.verdicts import Judge
from simcards.studies import reading
from simcards.studies.compare import effects_plan
from simcards.studies.study import Conclusion, Part, Scope, Study
from simcards.text import spell

_CAUTION = "The best of many values is flattered by luck: confirm it with compare on another seed."


def plan_sweep(scope: Scope, policy: Entrant, name: str, values: list[Value], named_fields: Sequence[Entrant]) -> Study:
    judge, fields = Judge(scope.margin), named_fields or [policy]
    varied = {value: policy.using(**{name: value}) for value in values}

    def read(tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        setup = tally.plan.setup
        for field in fields:
            for value, each in varied.items():
                yield CurvePoint(
                    setup, name, value, each.label, field.label, *reading.score(tally, among(setup, each, field))
                )
                effect = reading.paired_effect(tally, each, policy, field, judge)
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
        method=[reading.PAIRING, reading.judging(judge), _CAUTION],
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
        method=[reading.PAIRING],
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
            setup, score = tally.plan.setup, reading.score(tally, among(tally.plan.setup, policy, field))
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
