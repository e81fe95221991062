"""`compare`: the paired effect of playing one policy instead of another."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Self, Unpack

import numpy as np

from simcards.commands import options as o
from simcards.commands.effects import (
    Effect,
    effects_chart,
    effects_plan,
    effects_sheet,
    gain_title,
    judging,
    never_differed,
    overall,
    paired_effect,
    verdicts_by_size,
)
from simcards.commands.rates import PAIRING
from simcards.commands.scope import DEFAULT_GAMES, Scope, read_scope, run_study
from simcards.core import inputs
from simcards.core.arguments import Argument, Option
from simcards.core.kernel import SCORES
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN, Judge
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, policy_list, read_entrants, without_repeats
from simcards.report.blocks import Block, Command, Paragraph
from simcards.report.plots import Bars, Chart
from simcards.report.result import Result
from simcards.report.rows import Played, Tables, by_size, grouped, varies
from simcards.report.showing import FROM_PAR, rate_bar
from simcards.report.wording import basis, fitting, percent, sentence
from simcards.run.plan import Plan, among, turned
from simcards.run.replaying import replay_command, scan
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study
from simcards.run.tally import Tally


def compare(
    game: o.Game,
    policy: o.Policy,
    baseline: Annotated[PolicyLike, Argument("BASELINE", "The policy that it replaces, and the default field.")],
    *,
    field: o.Field = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    margin: o.Margin = DEFAULT_MARGIN,
    precision: o.Precision = None,
    until_decided: Annotated[bool, Option("", "Stop as soon as there is a verdict.")] = False,
    **running: Unpack[Running],
) -> Result:
    """Measures the paired effect of playing `policy` instead of `baseline`. The field defaults to the baseline."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = read_scope(setups, DEFAULT_GAMES, seed, precision, until_decided, margin)
        one, other, *fields = read_entrants(scope.game, [policy, baseline, *policy_list(field)], run.pool)
        return run_study(lambda scope: plan_comparison(scope, one, other, without_repeats(fields)), scope, games, run)


@dataclass(frozen=True)
class FirstDifference(Played):
    table = "first_difference"
    field: str
    deal: int
    seat: int
    policy_replay: str
    baseline_replay: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first = rows[0]
        yield Paragraph(f"The result first differed in deal {first.deal}, for seat {first.seat} of {first.players}:")
        yield Command(f"{first.policy_replay}\n{first.baseline_replay}")


def plan_comparison(scope: Scope, policy: Entrant, baseline: Entrant, named_fields: Sequence[Entrant]) -> Study:
    judge, fields = Judge(scope.margin, sequential=scope.stopping.until_decided), named_fields or [baseline]

    def read(tallies: Sequence[Tally]) -> Iterator[Comparison]:
        for field in fields:
            yield Comparison(**vars(paired_effect(tallies[0], policy, baseline, field, judge)))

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
        method=[PAIRING, judging(judge)],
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
    differing = (each for each in fields if not paired_effect(tally, policy, baseline, each, Judge()).never_differed)
    if (field := next(differing, None)) is None:
        return
    pairs = [[turned(among(setup, each, field), seat) for each in (policy, baseline)] for seat in range(setup.sides)]
    plan = Plan(setup, seed, tally.deals, tuple(seating for pair in pairs for seating in pair), rotate=False)
    one, other = np.array([[plan.locate(seating)[0] for seating in pair] for pair in pairs]).T
    columns = SCORES + np.arange(setup.sides)
    for number, seat in islice(scan(plan, 0, lambda counts: counts[:, one, columns] != counts[:, other, columns]), 1):
        replays = [replay_command(setup, seating, seed, number) for seating in pairs[seat]]
        yield FirstDifference(setup, field.label, number, seat, *replays)


class Comparison(Effect):
    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_sheet(gain_title(rows), rows)
        yield effects_chart(cls.table, sentence(f"{rows[0].choice} {overall(rows)}")[:-1], "", rows)
        yield _win_rates(rows)


def _win_rates(rows: Sequence[Effect]) -> Chart:
    fields_vary = varies(row.field for row in rows)
    bars = {
        f"{size} players": [
            rate_bar(f"{name} among {row.field}" if fields_vary else name, rate, row, row.par)
            for row in own
            for name, rate in ((row.policy, row.policy_rate), (row.baseline, row.baseline_rate))
        ]
        for size, own in by_size(rows).items()
    }
    widest = max(rows, key=lambda row: abs(row.effect.value))
    title = (
        f"With {widest.players} players, {widest.policy} wins {percent(widest.policy_rate.value, 1)} and "
        f"{widest.baseline} {percent(widest.baseline_rate.value, 1)} against {widest.field} opponents"
    )
    return Chart("win_rates", title, FROM_PAR, basis(rows), Bars("win rate (%)", bars, "par"))
