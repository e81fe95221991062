"""The paired effect of playing one policy instead of another."""

import functools
from collections.abc import Sequence

import numpy as np

from simcards.core.game import Setup
from simcards.core.kernel import SCORES
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Tables, grouped
from simcards.runner.plan import Plan, among, turned
from simcards.runner.scan import scan
from simcards.runner.tally import Tally
from simcards.runner.transcripts import replay_command
from simcards.stats.verdicts import DEFAULT_MARGIN, Judge
from simcards.studies import rows
from simcards.studies.study import Part, Stopping, Study, command_line, rotated_plan


def effects_plan(setup: Setup, policies: Sequence[Entrant], fields: Sequence[Entrant], games: int, seed: int) -> Plan:
    return rotated_plan(setup, seed, games, [among(setup, policy, field) for field in fields for policy in policies])


def judged_arguments(fields: Sequence[Entrant], margin: float, stopping: Stopping) -> list[object]:
    chosen_margin = ["--margin", wording.exact_percent(margin)] if margin != DEFAULT_MARGIN else []
    return [*(word for field in fields for word in ("--field", field.spec)), *chosen_margin, *stopping.arguments]


def plan_comparison(
    setups: Sequence[Setup],
    policy: Entrant,
    baseline: Entrant,
    fields: Sequence[Entrant],
    games: int,
    seed: int,
    margin: float,
    stopping: Stopping,
) -> Study:
    judge = Judge(margin, sequential=stopping.until_decided)
    words = [policy.spec, baseline.spec, *judged_arguments(fields, margin, stopping)]
    fields = fields or [baseline]

    def read(tallies: Sequence[Tally]) -> Tables:
        return {"effects": [rows.paired_effect(tallies[0], policy, baseline, field, judge) for field in fields]}

    differences = functools.partial(_first_difference, policy, baseline, fields)
    plans = [effects_plan(setup, [policy, baseline], fields, games, seed) for setup in setups]
    return Study(
        name="compare",
        subject=setups[0].game.name,
        title=f"{setups[0].game.title}: {policy.label} instead of {baseline.label}",
        seed=seed,
        command=command_line("compare", setups, *words, games=games, seed=seed),
        parts=[Part([plan], read, ["effects"], differences) for plan in plans],
        conclude=_conclude,
        stopping=stopping,
        method=[rows.PAIRING, rows.judging(judge)],
        settings=(margin, policy.label, baseline.label, [field.label for field in fields]),
    )


def _conclude(tables: Tables) -> tuple[str, list[str]]:
    effects = tables["effects"]
    choice = f"playing {effects[0]['policy']} instead of {effects[0]['baseline']}"
    lead = [
        f"Against {field} opponents, {choice} {wording.verdicts_by_size(own)}."
        for field, own in grouped(effects, "field").items()
    ]
    return " ".join(lead), wording.never_differed(effects)


def _first_difference(
    policy: Entrant, baseline: Entrant, fields: Sequence[Entrant], tallies: Sequence[Tally]
) -> Tables:
    """The first deal that the choice won or lost, against the first field where there is one."""
    [tally] = tallies
    setup, seed = tally.plan.setup, tally.plan.seed
    differing = (
        each for each in fields if not rows.paired_effect(tally, policy, baseline, each, Judge())["never_differed"]
    )
    if (field := next(differing, None)) is None:
        return {}
    pairs = [[turned(among(setup, each, field), seat) for each in (policy, baseline)] for seat in range(setup.sides)]
    plan = Plan(setup, seed, tally.deals, tuple(seating for pair in pairs for seating in pair), rotate=False)
    one, other = np.array([[plan.locate(seating)[0] for seating in pair] for pair in pairs]).T
    columns = SCORES + np.arange(setup.sides)
    number, seat = next(scan(plan, 0, lambda counts: counts[:, one, columns] != counts[:, other, columns]))
    replays = [replay_command(setup, seating, seed, number) for seating in pairs[seat]]
    row = {
        "field": field.label,
        "deal": number,
        "seat": seat,
        "policy_replay": replays[0],
        "baseline_replay": replays[1],
    }
    return {"first_difference": [{**setup.columns, **row}]}
