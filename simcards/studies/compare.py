"""The paired effect of playing one policy instead of another."""

import functools
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from simcards.core.game import Setup
from simcards.core.kernel import SCORES
from simcards.players.entrant import Entrant
from simcards.results.rows import Tables, grouped
from simcards.results.tables.comparison import Comparison, FirstDifference
from simcards.results.tables.effects import never_differed, overall, verdicts_by_size
from simcards.results.wording import fitting, sentence
from simcards.runner.plan import Plan, among, turned
from simcards.runner.replaying import replay_command
from simcards.runner.scan import scan
from simcards.runner.tally import Tally
from simcards.stats.verdicts import Judge
from simcards.studies import reading
from simcards.studies.study import Conclusion, Part, Scope, Study, rotated_plan


def effects_plan(setup: Setup, policies: Sequence[Entrant], fields: Sequence[Entrant], games: int, seed: int) -> Plan:
    return rotated_plan(setup, seed, games, [among(setup, policy, field) for field in fields for policy in policies])


def plan_comparison(scope: Scope, policy: Entrant, baseline: Entrant, named_fields: Sequence[Entrant]) -> Study:
    judge, fields = Judge(scope.margin, sequential=scope.stopping.until_decided), named_fields or [baseline]

    def read(tallies: Sequence[Tally]) -> Iterator[Comparison]:
        for field in fields:
            yield Comparison(**vars(reading.paired_effect(tallies[0], policy, baseline, field, judge)))

    differences = functools.partial(_first_difference, policy, baseline, fields)
    plans = [effects_plan(setup, [policy, baseline], fields, scope.games, scope.seed) for setup in scope.setups]
    return Study(
        name="compare",
        subject=scope.game.name,
        title=f"{scope.game.title}: {policy.label} instead of {baseline.label}",
        seed=scope.seed,
        command=scope.command("compare", policy, baseline, field=[each.spec for each in named_fields]),
        parts=[Part([plan], read, (Comparison,), differences) for plan in plans],
        conclude=_conclude,
        stopping=scope.stopping,
        method=[reading.PAIRING, reading.judging(judge)],
        settings=(scope.margin, policy.label, baseline.label, [field.label for field in fields]),
    )


def _conclude(tables: Tables) -> Conclusion:
    lead = [
        f"Against {field} opponents, {own[0].choice} {verdicts_by_size(own)}."
        for field, own in grouped(tables[Comparison], lambda row: row.field).items()
    ]
    whole, rows = " ".join(lead), tables[Comparison]
    shorter = fitting(whole, sentence(f"{rows[0].choice} {overall(rows)}"), sentence(f"it {overall(rows)}"))
    return Conclusion(shorter, [*([] if shorter == whole else [whole]), *never_differed(rows)])


def _first_difference(
    policy: Entrant, baseline: Entrant, fields: Sequence[Entrant], tallies: Sequence[Tally]
) -> Iterator[FirstDifference]:
    """The first deal that the choice won or lost, against the first field where there is one."""
    [tally] = tallies
    setup, seed = tally.plan.setup, tally.plan.seed
    if any(each.pool and each.label in each.pool.lucky for each in tally.plan.entrants):  # no replay would show it
        return
    differing = (
        each for each in fields if not reading.paired_effect(tally, policy, baseline, each, Judge()).never_differed
    )
    if (field := next(differing, None)) is None:
        return
    pairs = [[turned(among(setup, each, field), seat) for each in (policy, baseline)] for seat in range(setup.sides)]
    plan = Plan(setup, seed, tally.deals, tuple(seating for pair in pairs for seating in pair), rotate=False)
    one, other = np.array([[plan.locate(seating)[0] for seating in pair] for pair in pairs]).T
    columns = SCORES + np.arange(setup.sides)
    for number, seat in islice(scan(plan, 0, lambda counts: counts[:, one, columns] != counts[:, other, columns]), 1):
        replays = [replay_command(setup, seating, seed, number) for seating in pairs[seat]]
        yield FirstDifference(setup, field.label, number, seat, *replays)
