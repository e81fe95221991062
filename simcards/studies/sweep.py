"""One parameter of a policy over a range of values, on common deals."""

from collections.abc import Iterator, Sequence

from simcards.core.policy import Value
from simcards.players.entrant import Entrant
from simcards.results.rows import Row, Tables, grouped
from simcards.results.tables.sweep import CurvePoint, SweptEffect
from simcards.results.wording import points, sizes_of
from simcards.runner.plan import among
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
            outcome = f"{best.setting} did best ({points(best.effect.value)} points over {best.baseline})"
        else:
            outcome = f"no value of {best.parameter} clearly improves on {best.baseline}"
        sentences.append(f"With {sizes_of([best])}, against {best.field} opponents, {outcome}.")
    return Conclusion(" ".join(sentences))
