"""One parameter of a policy over a range of values, on common deals."""

from collections.abc import Sequence

from simcards.core.game import Setup
from simcards.core.policy import Value
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Row, Tables, grouped
from simcards.runner.plan import among
from simcards.runner.tally import Tally
from simcards.stats.verdicts import Judge
from simcards.studies import rows
from simcards.studies.compare import effects_plan, judged_arguments
from simcards.studies.study import Part, Stopping, Study, command_line
from simcards.text import spell


def plan_sweep(
    setups: Sequence[Setup],
    policy: Entrant,
    vary: tuple[str, list[Value]],
    fields: Sequence[Entrant],
    games: int,
    seed: int,
    margin: float,
    stopping: Stopping,
) -> Study:
    (name, values), judge = vary, Judge(margin)
    words = [policy.spec, "--vary", f"{name}={_spelled(values)}", *judged_arguments(fields, margin, stopping)]
    fields = fields or [policy]
    points = {value: policy.using(**{name: value}) for value in values}

    def read(tallies: Sequence[Tally]) -> Tables:
        [tally] = tallies
        tables: Tables = {"curve": [], "effects": []}
        for field in fields:
            for value, point in points.items():
                seating, place = among(tally.plan.setup, point, field), {"parameter": name, "value": value}
                names = {**place, "policy": point.label, "field": field.label}
                tables["curve"].append(rows.win_rate_row(tally, seating, names))
                tables["effects"].append(rows.paired_effect(tally, point, policy, field, judge) | place)
        return tables

    plans = [effects_plan(setup, [*points.values(), policy], fields, games, seed) for setup in setups]
    return Study(
        name="sweep",
        subject=setups[0].game.name,
        title=f"{setups[0].game.title}: {name} of {policy.label}",
        seed=seed,
        command=command_line("sweep", setups, *words, games=games, seed=seed),
        parts=[Part([plan], read, ["curve", "effects"]) for plan in plans],
        conclude=lambda tables: (
            " ".join(map(_best_value, grouped(tables["effects"], "players", "field").values())),
            [],
        ),
        stopping=stopping,
        method=[
            rows.PAIRING,
            rows.judging(judge),
            "The best of many values is flattered by luck: confirm it with compare on another seed.",
        ],
        settings=(margin, policy.label, name, values, [field.label for field in fields]),
    )


def _spelled(values: list[Value]) -> str:
    is_run = type(values[0]) is int and len(values) > 2 and values[-1] - values[0] == len(values) - 1
    return f"{values[0]}..{values[-1]}" if is_run else ",".join(map(spell, values))


def _best_value(curve: list[Row]) -> str:
    best = max(curve, key=lambda row: row["effect"])
    where = f"With {wording.table_sizes([best['players']])}, against {best['field']} opponents,"
    if best["verdict"] != "helps":
        return f"{where} no value of {best['parameter']} clearly improves on {best['baseline']}."
    gain = f"{wording.points(best['effect'])} points over {best['baseline']}"
    return f"{where} {best['parameter']}={spell(best['value'])} did best ({gain})."
