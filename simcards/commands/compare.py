"""`compare` measures the paired effect of playing one policy instead of another."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Self, Unpack

import numpy as np

from simcards.commands import options as o
from simcards.commands.effects import (
    Arms,
    Effect,
    effects_chart,
    effects_table,
    judging,
    never_differed,
    overall,
    paired_effect,
    verdicts_by_size,
)
from simcards.commands.rates import PAIRING
from simcards.commands.scope import DEFAULT_GAMES, Scope, read_scope, run_study
from simcards.commands.splits import By, Split, read_by
from simcards.core import inputs
from simcards.core.arguments import Argument
from simcards.core.game import Setup
from simcards.core.kernel import SCORES
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN, Judge
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, policy_list, read_entrants, without_repeats
from simcards.report.blocks import Block, CommandBlock, Paragraph
from simcards.report.plots import Bars, Chart
from simcards.report.result import Result
from simcards.report.rows import Row, SetupRow, Tables, by_size, grouped, varies
from simcards.report.showing import FROM_PAR, WIN_RATE, rate_bar
from simcards.report.wording import basis, capitalised, fitting, percent, sentence
from simcards.run.plan import Plan, turned
from simcards.run.replaying import replay_command, scan
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study, rotated_plan
from simcards.run.tally import Tally


def compare(
    game: o.Game,
    policy: o.Policy,
    baseline: Annotated[PolicyLike, Argument("BASELINE", "The policy that it replaces, and the default field.")],
    *,
    field: o.Field = None,
    by: By = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    margin: o.Margin = DEFAULT_MARGIN,
    precision: o.Precision = None,
    until_decided: o.UntilDecided = False,
    **running: Unpack[Running],
) -> Result:
    """Measures the paired effect of playing `policy` instead of `baseline`. The field defaults to the baseline."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = read_scope(setups, DEFAULT_GAMES, seed, precision, until_decided, margin)
        one, other, *fields = read_entrants(scope.game, [policy, baseline, *policy_list(field)], run.pool)
        split = None if by is None else Split(read_by(scope.game, by), run.jobs)
        fields = without_repeats(fields)
        return run_study(lambda scope: plan_comparison(scope, one, other, fields, split), scope, games, run)


def plan_comparison(
    scope: Scope, policy: Entrant, baseline: Entrant, named_fields: Sequence[Entrant], split: Split | None = None
) -> Study:
    """Returns the study of a policy instead of a baseline. With no fields named, the baseline is the field."""
    judge = Judge(scope.margin, sequential=scope.stopping.until_decided)
    arms = [Arms(policy, baseline, field) for field in named_fields or [baseline]]
    read = functools.partial(comparison_rows, arms, judge)

    def extras(tallies: Sequence[Tally]) -> Iterator[Row]:
        if split:
            yield from (row for each in arms for row in split.effects(each, judge, tallies[0]))
        yield from _first_difference(arms, tallies)

    plans = [comparison_plan(arms, setup, scope.games, scope.seed) for setup in scope.setups]
    return Study(
        name="compare",
        subject=scope.game.name,
        title=f"{scope.game.title}: {policy.label} instead of {baseline.label}",
        seed=scope.seed,
        command=scope.command(
            "compare", policy, baseline, field=[each.spec for each in named_fields], by=split and split.by
        ),
        parts=[Part([plan], read, (Comparison,), extras) for plan in plans],
        conclude=_conclude,
        stopping=scope.stopping,
        method=[PAIRING, judging(judge)],
        settings=(scope.margin, policy.label, baseline.label, [each.field.label for each in arms]),
    )


def comparison_plan(arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> Plan:
    """Returns the plan that plays all these arms on the same deals, in every seat."""
    return rotated_plan(setup, seed, games, [seating for each in arms for seating in each.seatings(setup)])


class Comparison(Effect):
    """An effect that `compare` measured."""

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_table(rows)
        yield effects_chart(cls.table, capitalised(f"{rows[0].choice} {overall(rows)}"), "", rows)
        yield _win_rates_chart(rows)


def comparison_rows(arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> list[Comparison]:
    """Returns a row for each pair of arms, from the one tally of their `comparison_plan`."""
    [tally] = tallies
    return [Comparison(**vars(paired_effect(tally, each, judge))) for each in arms]


@dataclass(frozen=True)
class FirstDifference(SetupRow):
    """The first deal whose result the choice changed, with the commands that replay it both ways."""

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
        yield CommandBlock(f"{first.policy_replay}\n{first.baseline_replay}")


def _first_difference(arms: Sequence[Arms], tallies: Sequence[Tally]) -> Iterator[FirstDifference]:
    """Yields the first deal that the choice won or lost, against the first field where there is one."""
    [tally] = tallies
    setup, seed = tally.plan.setup, tally.plan.seed
    if any(each.pool and each.label in each.pool.lucky for each in tally.plan.entrants):  # no replay would show it
        return
    differing = next((each for each in arms if not paired_effect(tally, each, Judge()).never_differed), None)
    if differing is None:
        return
    by_seat = [[turned(seating, seat) for seating in differing.seatings(setup)] for seat in range(setup.sides)]
    plan = Plan(setup, seed, tally.deals, tuple(seating for pair in by_seat for seating in pair), rotate=False)
    with_policy = [plan.locate(seating)[0] for seating, _ in by_seat]
    with_baseline = [plan.locate(seating)[0] for _, seating in by_seat]
    scores = SCORES + np.arange(setup.sides)
    found = scan(plan, 0, lambda counts: counts[:, with_policy, scores] != counts[:, with_baseline, scores])
    for number, seat in islice(found, 1):
        replays = [replay_command(setup, seating, seed, number) for seating in by_seat[seat]]
        yield FirstDifference(setup, differing.field.label, number, seat, *replays)


def _conclude(tables: Tables) -> Conclusion:
    rows = tables[Comparison]
    in_full = " ".join(
        f"Against {field} opponents, {own[0].choice} {verdicts_by_size(own)}."
        for field, own in grouped(rows, lambda row: row.field).items()
    )
    lead = fitting(in_full, sentence(f"{rows[0].choice} {overall(rows)}"), sentence(f"it {overall(rows)}"))
    details = [] if lead == in_full else [in_full]
    return Conclusion(lead, details + never_differed(rows))


def _win_rates_chart(rows: Sequence[Effect]) -> Chart:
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

    def title(verb: str, one: float, other: float) -> str:
        return (
            f"With {widest.players} players, {widest.policy} {verb} {percent(one, 1)} and "
            f"{widest.baseline} {percent(other, 1)} against {widest.field} opponents"
        )

    one, other = widest.policy_rate.value, widest.baseline_rate.value
    plot, if_lost = Bars(WIN_RATE, bars, "par"), title("loses", 1 - one, 1 - other)
    return Chart("win_rates", title("wins", one, other), FROM_PAR, basis(rows), plot, title_if_lost=if_lost)
