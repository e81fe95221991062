"""Each policy against a table of each other one."""

import functools
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Row, Tables, grouped
from simcards.runner.plan import among
from simcards.runner.tally import Tally
from simcards.stats import ranking
from simcards.stats.estimate import mean
from simcards.studies import rows
from simcards.studies.mixed import mixed_part
from simcards.studies.study import Part, Stopping, Study, command_line, refuse_if_too_large, rotated_plan
from simcards.text import listed

_METHOD = (
    "A matchup is one player, or pair, of a policy at a table of another, and a standing is the mean of its matchups. "
    "Ranks, and who beats whom, allow for all the pairs compared (Bonferroni)."
)


def plan_tournament(
    setups: Sequence[Setup], entrants: Sequence[Entrant], mixed: bool, games: int, seed: int, stopping: Stopping
) -> Study:
    if len(entrants) < 2:
        raise InputError("a tournament needs at least two different policies. Name none to enter the built-in ones.")
    refuse_if_too_large(0, lineups=len(entrants) * (len(entrants) - 1) * sum(setup.sides for setup in setups))
    read, extras = functools.partial(_read, entrants), functools.partial(_equilibrium, entrants)
    parts = []
    for setup in setups:
        plan = rotated_plan(setup, seed, games, [among(setup, *pair) for pair in permutations(entrants, 2)])
        parts.append(Part([plan], read, ["matchups"], extras))
    parts += [mixed_part(setup, entrants, games, seed) for setup in setups if mixed]
    words = [*(each.spec for each in entrants), *["--mixed"] * mixed, *stopping.arguments]
    return Study(
        name="tournament",
        subject=setups[0].game.name,
        title=f"{setups[0].game.title}: a tournament of {len(entrants)} policies",
        seed=seed,
        command=command_line("tournament", setups, *words, games=games, seed=seed),
        parts=parts,
        conclude=_conclude,
        stopping=stopping,
        method=[rows.PAIRING, _METHOD],
        settings=[each.label for each in entrants],
    )


def _matrix(entrants: Sequence[Entrant], tally: Tally) -> ranking.Matrix:
    """The diagonal is never played: it cancels out of every edge, so any rate can stand there."""
    setup, filler = tally.plan.setup, tally.win_rate(tally.plan.wanted[0])
    return [
        [filler if one is other else tally.win_rate(among(setup, one, other)) for other in entrants] for one in entrants
    ]


def _read(entrants: Sequence[Entrant], tallies: Sequence[Tally]) -> Tables:
    [tally] = tallies
    setup, rates, count = tally.plan.setup, _matrix(entrants, tally), len(entrants)
    matchups, edges, beats = [], [], np.zeros((count, count), bool)
    for one, other in permutations(range(count), 2):
        policy, field, edge = entrants[one], entrants[other], ranking.edge(rates, one, other)
        matchups.append(
            rows.win_rate_row(tally, among(setup, policy, field), {"policy": policy.label, "field": field.label})
        )
        low, high = edge.effect_interval(ranking.pair_alpha(count))
        beats[one, other] = low > 0
        verdict = "beats" if low > 0 else "loses" if high < 0 else "tied"
        names = {"policy": policy.label, "opponent": field.label}
        edges.append({**setup.columns, **names, **rows.difference_columns(edge, "edge"), "verdict": verdict})
    cycle = [entrants[index].label for index in ranking.shortest_cycle(beats)]
    return {
        "standings": _standings(tally, rates, list(grouped(matchups, "policy").values())),
        "matchups": matchups,
        "edges": edges,
        "cycles": [{**setup.columns, "cycle": " beats ".join([*cycle, cycle[0]])}] if cycle else [],
    }


def _standings(tally: Tally, rates: ranking.Matrix, matchups: list[list[Row]]) -> list[Row]:
    standings = [mean([rate for other, rate in enumerate(row) if other != one]) for one, row in enumerate(rates)]
    unusual = f"{tally.plan.setup.game.unusual_end}_rate"
    table = [
        {
            **tally.plan.setup.columns,
            "policy": own[0]["policy"],
            **rows.rate_columns(standing),
            "par": float(np.mean([row["par"] for row in own])),
            "rank": best,
            "rank_worst": worst,
            **rows.mean_columns(rating, "rating", "rating"),
            **rows.ending_columns(tally, float(np.mean([row[unusual] for row in own]))),
            "games": sum(row["games"] for row in own),
        }
        for own, standing, (best, worst), rating in zip(
            matchups, standings, ranking.rank_ranges(standings), ranking.ratings(rates), strict=True
        )
    ]
    return sorted(table, key=lambda row: -row["win_rate"])


def _equilibrium(entrants: Sequence[Entrant], tallies: Sequence[Tally]) -> Tables:
    [tally] = tallies
    if tally.plan.setup.sides != 2:
        return {}
    shares = np.array(ranking.equilibrium_with_intervals(_matrix(entrants, tally))).T.tolist()
    return {
        "equilibrium": [
            {**tally.plan.setup.columns, "policy": entrant.label, "share": share, "ci_low": low, "ci_high": high}
            for entrant, (share, low, high) in zip(entrants, shares, strict=True)
        ]
    }


def _conclude(tables: Tables) -> tuple[str, list[str]]:
    def by_size(name: str) -> list[tuple[str, list[Row]]]:
        return [(wording.table_sizes([size]), own) for size, own in grouped(tables.get(name, []), "players").items()]

    lead = [f"With {size}, {wording.winner(own)}." for size, own in by_size("standings")]
    details = [f"At mixed tables of {size}, {wording.winner(own)}." for size, own in by_size("mixed_standings")]
    details += [f"With {size} there is a cycle: {own[0]['cycle']}." for size, own in by_size("cycles")]
    for size, own in by_size("equilibrium"):
        mix = listed(f"{row['policy']} {wording.percent(row['share'], 0)}" for row in own if row["share"] > 0.0005)
        details.append(f"With {size}, the equilibrium mix, over which no entrant has an edge, is {mix}.")
    return " ".join(lead), details
