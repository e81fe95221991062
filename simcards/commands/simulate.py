"""`simulate` plays one table with fixed seats, and says what the game is like at it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self, Unpack

from simcards.commands import options as o
from simcards.commands.deals import write_rows
from simcards.commands.rates import score_of
from simcards.commands.scope import DEFAULT_GAMES, Scope, read_scope, run_study
from simcards.commands.seating import fixed_seating, fixed_setups
from simcards.core.arguments import Option
from simcards.core.game import Setup
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.files import can_create
from simcards.games import description_of, find_game
from simcards.games.description import Average, DealSample
from simcards.players.entrant import Entrant, Seating
from simcards.players.loading import policy_list, read_entrants
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, Sense
from simcards.report.result import Result, findings_of
from simcards.report.rows import (
    Endings,
    Row,
    SetupRow,
    Tables,
    WinRateRow,
    by_size,
    distinct,
    sizes_default_first,
    varies,
)
from simcards.report.showing import WHISKERS, Line, listing, rate_cells, win_rate_cells, win_rate_chart
from simcards.report.wording import basis, in_hundred, results_in_words, share_of, share_span, sizes_of
from simcards.run.plan import Plan
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study
from simcards.run.tally import Tally
from simcards.text import listed, notices, read_path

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
    rows: Annotated[str | Path | None, Option("FILE", "Also write a row for each seat of each game, as CSV.")] = None,
    **running: Unpack[Running],
) -> Result:
    """Plays one table with fixed seats: a policy for each seat, or one for all."""
    with Run(running) as run:
        found = find_game(game)
        entrants = read_entrants(found, policy_list(policies), run.pool)
        scope = read_scope(fixed_setups(found, entrants, players, rules, variant), DEFAULT_GAMES, seed, precision)
        path = None if rows is None else read_path(rows)
        if path and (path.suffix.lower() != ".csv" or path.is_dir()):
            raise InputError(f"--rows takes a file that ends in .csv, not {rows}.")
        if path and not can_create(path):
            raise InputError(f"{path} can't be written: its folder is read-only, or is a file. Choose other --rows.")
        result = run_study(lambda scope: plan_simulation(scope, entrants), scope, games, run)
        if path:
            played = {row.setup: row.deals for row in findings_of(result).tables[Seat]}
            write_rows(
                path, [(each, fixed_seating(each, entrants), count) for each, count in played.items()], scope.seed, run
            )
            notices.info("The rows are in %s.", path)
        return result


def plan_simulation(scope: Scope, entrants: Sequence[Entrant]) -> Study:
    """Returns the study of one table at each table size."""
    named = entrants if varies(each.label for each in entrants) else entrants[:1]
    seats = "fixed seats" if len(named) > 1 else "every seat"
    plans = [fixed_plan([entrants], setup, scope.games, scope.seed, describe=True) for setup in scope.setups]
    return Study(
        name="simulate",
        subject=scope.game.name,
        title=f"{scope.game.title}: {listed(each.label for each in named)} in {seats}",
        seed=scope.seed,
        command=scope.command("simulate", *named),
        parts=[Part([plan], _read, (Seat,)) for plan in plans],
        conclude=lambda tables: Conclusion.of(f"{_best_seat(own)}." for own in sizes_default_first(tables[Seat])),
        stopping=scope.stopping,
        method=[FIXED_SEATS],
    )


def fixed_plan(
    tables: Sequence[Sequence[Entrant]], setup: Setup, games: int, seed: int, describe: bool = False
) -> Plan:
    """Returns the plan that plays each table with fixed seats. With `describe`, it keeps the game's own counts too."""
    seatings = tuple(fixed_seating(setup, entrants) for entrants in tables)
    return Plan(setup, seed, games, seatings, rotate=False, describe=describe)


@dataclass(frozen=True)
class Seat(WinRateRow):
    """One seat's win rate, and its advantage over par."""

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
        title = _best_seat(by_size(rows)[best.players], with_result=False)
        yield win_rate_chart(title, "", rows, lambda row: f"seat {row.seat}: {row.policy}")


@dataclass(frozen=True)
class Ending(SetupRow):
    """The share of deals that ended in one way."""

    table = "endings"
    end: str
    rate: Measure
    count: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("How deals end", rows, lambda row: {"end": row.end, **rate_cells(row.rate)})
        end = rows[0].setup.game.unusual_end
        unusual = [row for row in rows if row.end == end]
        title = f"A {end} ends {share_span((row.rate.value for row in unusual), 'deal')}"
        bars = [Bar(sizes_of([row]), row.rate.in_percent, share_of(row.rate.value, "deal")) for row in unusual]
        subtitle = f"All other deals are played out. {WHISKERS}"
        yield Chart(cls.table, title, subtitle, basis(rows), ending_bars(end, {"": bars}))


def _read(tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    setup, [seating] = tally.plan.setup, tally.plan.wanted
    deals = tally.deals_dealt(seating)
    sample = DealSample(setup, deals, tally.group_sizes)
    yield from seat_rows(tally, seating)
    yield from ending_rows(tally, seating)
    yield sample.average("moves a deal", tally.moves(seating))
    if deals.sum() > tally.deals:
        yield Average(setup, "deals a match", Measure.of_mean(tally.ratio(deals, tally.group_sizes)))
    yield from description_of(setup.game).describe(tally.described(seating), sample)


def seat_rows(tally: Tally, seating: Seating) -> Iterator[Seat]:
    """Yields a row for each seat of one table."""
    for seat, entrant in enumerate(seating):
        score = score_of(tally, seating, seat)
        yield Seat(tally.plan.setup, seat, entrant.label, *score, advantage=score.win_rate.value - score.par)


def ending_rows(tally: Tally, seating: Seating) -> Iterator[Ending]:
    """Yields a row for the deals of one table that were played out, and then one for the game's unusual ending."""
    setup, deals = tally.plan.setup, tally.deals_dealt(seating).sum()
    unusual = tally.unusual_rate(seating)
    finished = unusual.transformed(1 - unusual.value, -1)
    for end, rate in zip(setup.game.endings, (finished, unusual), strict=True):
        yield Ending(setup, end, Measure.of_rate(rate), round(rate.value * deals))


def _best_seat(seats: Sequence[Seat], with_result: bool = True) -> str:
    """Returns which seat did best at one table size, with no full stop."""
    best = max(seats, key=lambda row: row.win_rate.value)
    size = sizes_of([best])
    if best.win_rate.low <= best.par:
        return f"With {size}, no seat clearly does better than par"
    top = [row for row in seats if row.win_rate.value == best.win_rate.value]
    who = f"{'seats' if len(top) > 1 else 'seat'} {listed(row.seat for row in top)}"
    policies = listed(distinct(row.policy for row in top))
    verb, result, par = results_in_words(best, best.win_rate.value, best.par)
    return f"With {size}, {who} ({policies}) did best" + f", {_DOING[verb]} {result} where par is {par}" * with_result


def ending_bars(end: str, panels: dict[str, list[Bar]]) -> Bars:
    """Returns the plot of how often deals have this ending."""
    return Bars(f"{end}s (% of deals)", panels, sense=Sense.NEITHER)
