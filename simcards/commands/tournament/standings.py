"""A tournament's study: its plans, its rows and its conclusion."""

import functools
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from simcards.commands.entries import Disqualified
from simcards.commands.rates import PAIRING, ending_rates, score_of
from simcards.commands.scope import Scope
from simcards.commands.tournament import ranking
from simcards.commands.tournament.mixed import mixed_part, partners_part
from simcards.commands.tournament.rows import (
    Cycle,
    Edge,
    EquilibriumShare,
    Matchup,
    MixedStanding,
    Standing,
    head_to_head,
    upsets,
    winner,
)
from simcards.core.estimate import mean
from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.failures import FailureSummary
from simcards.report.findings import Findings
from simcards.report.measure import Measure
from simcards.report.rows import Row, Tables, by_size, grouped, sizes_default_first
from simcards.report.wording import uncapitalised
from simcards.run.plan import among
from simcards.run.study import Conclusion, Part, Study, refuse_if_too_large, rotated_plan
from simcards.run.tally import Tally
from simcards.text import notices, plural

_METHOD = (
    "A matchup is one player, or pair, of a policy at a table of another, and a standing is the mean of its matchups. "
    "Ranks, and who beats whom, allow for all the pairs compared (Bonferroni)."
)
_FEW_WORDS = 36  # characters


def plan_tournament(scope: Scope, entrants: Sequence[Entrant], mixed: bool, names: Mapping[str, str]) -> Study:
    """Returns the study that sets each entrant against a table of each other one. Its rows have any short `names`."""
    if len(entrants) < 2:
        raise InputError("a tournament needs at least two different policies. Name none to enter the built-in ones.")
    refuse_if_too_large(0, lineups=len(entrants) * (len(entrants) - 1) * sum(setup.sides for setup in scope.setups))
    read, extras = functools.partial(_read, entrants, names), functools.partial(_equilibrium, entrants)
    parts = []
    for setup in scope.setups:
        plan = rotated_plan(setup, scope.seed, scope.games, [among(setup, *pair) for pair in permutations(entrants, 2)])
        parts.append(Part([plan], read, (Matchup,), extras))
    parts += [mixed_part(setup, entrants, scope.games, scope.seed) for setup in scope.setups if mixed]
    pairs = [setup for setup in scope.setups if mixed and setup.sides < setup.players]
    parts += [partners_part(setup, entrants, scope.games, scope.seed) for setup in pairs]
    return Study(
        name="tournament",
        subject=scope.game.name,
        title=f"{scope.game.title}: a tournament of {len(entrants)} policies",
        seed=scope.seed,
        command=scope.command("tournament", *entrants, mixed=bool(mixed)),
        parts=parts,
        conclude=_conclude,
        stopping=scope.stopping,
        method=[PAIRING, _METHOD],
        settings=[each.label for each in entrants],
        tabulate=lambda rows: Tables(rows, listed=(Standing, Matchup, Edge, Cycle)).renamed(names),
        described=[replace(each, label=names.get(each.label, each.label)) for each in entrants],
    )


def with_disqualified(study: Study, scope: Scope, out: Sequence[FailureSummary]) -> Study:
    """Returns the same tournament, which also lists those who were put out of it."""

    def tabulate(rows: list[Row]) -> Tables:
        tables = study.tabulate(rows)
        return Tables([*tables.like(Row), *_rows_of(scope, out)], listed=[*tables, Disqualified])

    def conclude(tables: Tables) -> Conclusion:
        lead, details, _ = study.conclude(tables)
        return Conclusion.of([lead, _put_out(out)] if out else [lead], details)

    return replace(study, tabulate=tabulate, conclude=conclude)


def without_a_contest(scope: Scope, left: Sequence[Entrant], out: Sequence[FailureSummary], command: str) -> Findings:
    """Returns the findings of a tournament in which fewer than two entrants are left."""
    return Findings(
        study="tournament",
        title=f"{scope.game.title}: a tournament with too few policies",
        seed=scope.seed,
        games=0,
        command=command,
        tables=Tables(_rows_of(scope, out), listed=(Standing, Matchup, Edge, Cycle, Disqualified)),
        lead=f"{_put_out(out)} That leaves {f'only {left[0].label}' if left else 'none'}, so there are no standings.",
    )


def _rows_of(scope: Scope, out: Sequence[FailureSummary]) -> list[Disqualified]:
    return [
        Disqualified(*scope.span, each.label, str(each.status), each.reason, each.deal, each.replay) for each in out
    ]


def _matrix(entrants: Sequence[Entrant], tally: Tally) -> ranking.Matrix:
    """Returns each entrant's win rate among each other one. The diagonal cancels out, so any rate stands there."""
    setup, filler = tally.plan.setup, tally.win_rate(tally.plan.wanted[0])
    return [
        [filler if one is other else tally.win_rate(among(setup, one, other)) for other in entrants] for one in entrants
    ]


def _read(entrants: Sequence[Entrant], names: Mapping[str, str], tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    setup, rates, count = tally.plan.setup, _matrix(entrants, tally), len(entrants)
    matchups, beats = [], np.zeros((count, count), bool)
    for one, other in permutations(range(count), 2):
        policy, field, edge = entrants[one], entrants[other], ranking.edge(rates, one, other)
        matchups.append(Matchup(setup, policy.label, field.label, *score_of(tally, among(setup, policy, field))))
        low, high = edge.effect_interval(ranking.pair_alpha(count))
        beats[one, other] = low > 0
        verdict = "beats" if low > 0 else "loses" if high < 0 else "tied"
        yield Edge(setup, policy.label, field.label, Measure.of_difference(edge), verdict)
    yield from matchups
    standings = zip(_standings(setup, rates, matchups), map(_in_a_few_words, entrants), strict=True)
    yield from sorted((replace(row, about=about) for row, about in standings), key=lambda row: -row.win_rate.value)
    if cycle := [entrants[index].label for index in ranking.shortest_cycle(beats)]:
        yield Cycle(setup, " beats ".join(names.get(label, label) for label in [*cycle, cycle[0]]))


def _in_a_few_words(entrant: Entrant) -> str:
    """Returns who a built-in policy is, or the start of another's docstring."""
    policy = entrant.policy
    if entrant.is_built_in and not (policy.strategy or policy.weights is not None):
        return find_game(policy.game).roles.get(policy.name, "")
    return uncapitalised(textwrap.shorten(policy.summary.removesuffix("."), _FEW_WORDS, placeholder="…"))


def _standings(setup: Setup, rates: ranking.Matrix, matchups: Sequence[Matchup]) -> Iterator[Standing]:
    standings = [mean([rate for other, rate in enumerate(row) if other != one]) for one, row in enumerate(rates)]
    ranks, ratings = ranking.rank_ranges(standings), ranking.ratings(rates)
    for index, (policy, its_matchups) in enumerate(grouped(matchups, lambda row: row.policy).items()):
        yield Standing(
            setup,
            policy,
            Measure.of_rate(standings[index]),
            float(np.mean([row.par for row in its_matchups])),
            *ranks[index],
            rating=Measure(*ratings[index]),
            endings=ending_rates(setup, float(np.mean([row.endings[setup.game.unusual_end] for row in its_matchups]))),
            games=sum(row.games for row in its_matchups),
        )


def _equilibrium(entrants: Sequence[Entrant], tallies: Sequence[Tally]) -> Iterator[EquilibriumShare]:
    """Yields each entrant's share of the equilibrium mix, which only a game of two sides has."""
    [tally] = tallies
    if tally.plan.setup.sides != 2:
        return
    try:
        shares = np.array(ranking.equilibrium_with_intervals(_matrix(entrants, tally))).T.tolist()
    except ArithmeticError as error:
        notices.warning("The equilibrium with %s players is left out: %s", tally.plan.setup.players, error)
        return
    for entrant, share in zip(entrants, shares, strict=True):
        yield EquilibriumShare(tally.plan.setup, entrant.label, Measure(*share))


def _conclude(tables: Tables) -> Conclusion:
    lead = [_lead_sentence(standings, tables) for standings in sizes_default_first(tables[Standing])]
    mixed = by_size(tables[MixedStanding]).items()
    details = [
        f"At mixed tables of {size} players, {winner(standings, tables)}." for size, standings in mixed if size > 2
    ]
    return Conclusion.of(lead or ["No matchup was finished."], details)


def _lead_sentence(standings: Sequence[Standing], tables: Tables) -> str:
    size, top = standings[0].players, head_to_head(standings[0].players, tables)
    claim = f"With {size} players, {winner(standings, tables)}"
    if top is None or upsets(standings, tables):
        return f"{claim}."
    if standings[1].rank == 1:
        return f"{claim}: {top.policy} {top.in_words}."
    if top.win_rate.value < top.par:
        return f"{claim} overall, but it {top.in_words}."
    return f"{claim}: it {top.in_words}."


def _put_out(out: Sequence[FailureSummary]) -> str:
    return f"{plural(len(out), 'entrant')} {'was' if len(out) == 1 else 'were'} disqualified."
