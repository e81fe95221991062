"""One table with fixed seats, and what the game is like at it."""

from collections.abc import Sequence

from simcards.core.game import Game, Setup
from simcards.errors import InputError
from simcards.inputs import Players, Rules, read_setups
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Row, Tables, grouped
from simcards.runner.plan import Plan, Seating
from simcards.runner.tally import Tally
from simcards.studies import rows
from simcards.studies.study import Part, Stopping, Study, command_line
from simcards.text import listed


def seat_tables(
    game: Game, entrants: Sequence[Entrant], players: Players | None, rules: Rules | None, variant: str | None
) -> list[tuple[Setup, Seating]]:
    """A policy for each seat, or one for all. Several policies give the table's size, unless `players` does."""
    if not entrants:
        raise InputError(f"name a policy for each seat, or one for all. `simcards policies {game.name}` lists them.")
    setups = read_setups(game, len(entrants) if players is None and len(entrants) > 1 else players, rules, variant)
    for setup in setups:
        if len(entrants) not in (1, setup.players):
            raise InputError(
                f"{len(entrants)} policies can't fill {setup.players} seats. Give one for each seat, or one for all."
            )
    return [(setup, tuple(entrants) * (setup.players // len(entrants))) for setup in setups]


def plan_simulation(tables: Sequence[tuple[Setup, Seating]], games: int, seed: int, stopping: Stopping) -> Study:
    setups, seating = [setup for setup, _ in tables], tables[0][1]
    named = seating if len({each.label for each in seating}) > 1 else seating[:1]
    seats = "fixed seats" if len(named) > 1 else "every seat"
    plans = [Plan(setup, seed, games, (seating,), rotate=False, describe=True) for setup, seating in tables]
    return Study(
        name="simulate",
        subject=setups[0].game.name,
        title=f"{setups[0].game.title}: {listed(each.label for each in named)} in {seats}",
        seed=seed,
        command=command_line(
            "simulate", setups, *(each.spec for each in named), *stopping.arguments, games=games, seed=seed
        ),
        parts=[Part([plan], _read, ["seats"]) for plan in plans],
        conclude=lambda tables: (" ".join(map(wording.best_seat, grouped(tables["seats"], "players").values())), []),
        stopping=stopping,
        method=[rows.FIXED_SEATS],
    )


def seat_rows(tally: Tally, seating: Seating) -> list[Row]:
    seats = [
        rows.win_rate_row(tally, seating, {"seat": seat, "policy": each.label}, seat)
        for seat, each in enumerate(seating)
    ]
    return [{**row, "advantage": row["win_rate"] - row["par"]} for row in seats]


def _read(tallies: Sequence[Tally]) -> Tables:
    [tally] = tallies
    setup, [seating] = tally.plan.setup, tally.plan.wanted
    deals, unusual = tally.deals_dealt(seating), tally.unusual_rate(seating)
    endings = zip(setup.game.endings, (unusual.transformed(1 - unusual.value, -1), unusual), strict=True)
    averages = {"moves a deal": tally.ratio(tally.moves(seating), deals)}
    if deals.sum() > tally.deals:
        averages["deals a match"] = tally.ratio(deals, tally.group_sizes)
    tables: Tables = {
        "seats": seat_rows(tally, seating),
        "endings": [
            {**setup.columns, "end": end, **rows.rate_columns(rate, "rate"), "count": round(rate.value * deals.sum())}
            for end, rate in endings
        ],
        "averages": [
            {**setup.columns, "measure": name, **rows.mean_columns(mean, "mean")} for name, mean in averages.items()
        ],
    }
    for ratio in setup.game.description.ratios(setup, tally.described(seating), deals):
        if ratio.trials.any() and (ratio.table != "length" or ratio.events.any()):
            estimate = tally.ratio(ratio.events, ratio.trials)
            columns = rows.rate_columns(estimate, "rate") if ratio.is_rate else rows.mean_columns(estimate, "mean")
            tables.setdefault(ratio.table, []).append({**setup.columns, **ratio.labels, **columns})
    return tables
