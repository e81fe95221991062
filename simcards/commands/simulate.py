"""`simulate`: one table with fixed seats, and what the game is like at it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, Unpack

from simcards.commands import options as o
from simcards.commands.rates import score_of
from simcards.commands.scope import DEFAULT_GAMES, Scope, read_scope, run_study
from simcards.core.game import Setup, SomeGame, Variant
from simcards.core.inputs import Players, Rules, read_setups
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import description_of, find_game
from simcards.games.description import Average, Sample
from simcards.players.entrant import Entrant, Seating
from simcards.players.loading import policy_list, read_entrants
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Bars, Chart, Sense
from simcards.report.result import Result
from simcards.report.rows import Endings, Played, Rated, Row, Tables, by_size, distinct, sizes_default_first, varies
from simcards.report.showing import WHISKERS, Line, listing, rate_bar, rate_cells, win_rate_cells, win_rate_chart
from simcards.report.wording import basis, in_hundred, rate_span, results_in_words, sizes_of
from simcards.run.plan import Plan
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study
from simcards.run.tally import Tally
from simcards.text import listed

FIXED_SEATS = "Seats are fixed, so a rate includes its seat's advantage. Intervals are 95%, with the deal as the unit."

_DOING = {"win": "winning", "lose": "losing"}


def simulate(
    game: o.Game,
    policies: o.Policies,
    *,
    players: o.SeatedPlayers = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    precision: o.Precision = None,
    **running: Unpack[Running],
) -> Result:
    """Plays one table with fixed seats: a policy for each seat, or one for all."""
    with Run(running) as run:
        found = find_game(game)
        entrants = read_entrants(found, policy_list(policies), run.pool)
        scope = read_scope(fixed_setups(found, entrants, players, rules, variant), DEFAULT_GAMES, seed, precision)
        return run_study(lambda scope: plan_simulation(scope, entrants), scope, games, run)


@dataclass(frozen=True)
class Seat(Rated):
    table = "seats"
    seat: int
    policy: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int
    advantage: float

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: Seat) -> Line:
            return {
                "seat": str(row.seat),
                "policy": row.policy,
                **win_rate_cells(row),
                "advantage": in_hundred(row.advantage),
            }

        yield listing("Win rate by seat", rows, line, with_endings=False)
        best = max(rows, key=lambda row: row.advantage)
        title = best_seat(by_size(rows)[best.players]).removesuffix(".")
        yield win_rate_chart(title, "", rows, lambda row: f"seat {row.seat}: {row.policy}")


def seat_rows(tally: Tally, seating: Seating) -> Iterator[Seat]:
    for seat, entrant in enumerate(seating):
        own = score_of(tally, seating, seat)
        yield Seat(tally.plan.setup, seat, entrant.label, *own, own.win_rate.value - own.par)


def fixed_setups(
    game: SomeGame, entrants: Sequence[Entrant], players: Players | None, rules: Rules | None, variant: Variant | None
) -> list[Setup]:
    """A policy for each seat, or one for all. Several policies give the table's size, unless `players` does."""
    if not entrants:
        raise InputError(f"name a policy for each seat, or one for all. `simcards policies {game.name}` lists them.")
    setups = read_setups(game, len(entrants) if players is None and len(entrants) > 1 else players, rules, variant)
    for setup in setups:
        if len(entrants) not in (1, setup.players):
            raise InputError(
                f"{len(entrants)} policies can't fill {setup.players} seats. Give one for each seat, or one for all."
            )
    return setups


def fixed_seating(setup: Setup, entrants: Sequence[Entrant]) -> Seating:
    return tuple(entrants) * (setup.players // len(entrants))


def plan_simulation(scope: Scope, entrants: Sequence[Entrant]) -> Study:
    named = entrants if varies(each.label for each in entrants) else entrants[:1]
    seats = "fixed seats" if len(named) > 1 else "every seat"
    plans = [
        Plan(setup, scope.seed, scope.games, (fixed_seating(setup, entrants),), rotate=False, describe=True)
        for setup in scope.setups
    ]
    return Study(
        name="simulate",
        subject=scope.game.name,
        title=f"{scope.game.title}: {listed(each.label for each in named)} in {seats}",
        seed=scope.seed,
        command=scope.command("simulate", *named),
        parts=[Part([plan], _read, (Seat,)) for plan in plans],
        conclude=lambda tables: Conclusion.of(map(best_seat, sizes_default_first(tables[Seat]))),
        stopping=scope.stopping,
        method=[FIXED_SEATS],
    )


def _read(tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    setup, [seating] = tally.plan.setup, tally.plan.wanted
    deals, unusual = tally.deals_dealt(seating), tally.unusual_rate(seating)
    sample = Sample(setup, deals, tally.group_sizes)
    yield from seat_rows(tally, seating)
    for end, rate in zip(setup.game.endings, (unusual.transformed(1 - unusual.value, -1), unusual), strict=True):
        yield Ending(setup, end, Measure.of_rate(rate), round(rate.value * deals.sum()))
    yield sample.average("moves a deal", tally.moves(seating))
    if deals.sum() > tally.deals:
        yield Average(setup, "deals a match", Measure.of_mean(tally.ratio(deals, tally.group_sizes)))
    yield from description_of(setup.game).describe(tally.described(seating), sample)


def best_seat(seats: Sequence[Seat]) -> str:
    """For one table size."""
    best = max(seats, key=lambda row: row.win_rate.value)
    size = sizes_of([best])
    if best.win_rate.low <= best.par:
        return f"With {size}, no seat clearly does better than par."
    top = [row for row in seats if row.win_rate.value == best.win_rate.value]
    who = f"{'seats' if top[1:] else 'seat'} {listed(row.seat for row in top)}"
    policies = listed(distinct(row.policy for row in top))
    verb, result, par = results_in_words(best, best.win_rate.value, best.par)
    return f"With {size}, {who} ({policies}) did best, {_DOING[verb]} {result} where par is {par}."


@dataclass(frozen=True)
class Ending(Played):
    table = "endings"
    end: str
    rate: Measure
    count: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("How deals end", rows, lambda row: {"end": row.end, **rate_cells(row.rate)})
        end = rows[0].setup.game.unusual_end
        unusual = [row for row in rows if row.end == end]
        title = f"A {end} ends {rate_span(row.rate.value for row in unusual)} of deals"
        bars = Bars(
            f"{end}s (% of deals)",
            {"": [rate_bar(f"{row.players} players", row.rate, row) for row in unusual]},
            sense=Sense.NEITHER,
        )
        yield Chart(cls.table, title, f"All other deals are played out. {WHISKERS}", basis(rows), bars)
