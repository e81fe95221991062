"""One table with fixed seats, and what the game is like at it."""

from collections.abc import Iterator, Sequence

from simcards.core.game import Setup, SomeGame, Variant
from simcards.core.inputs import Players, Rules, read_setups
from simcards.errors import InputError
from simcards.games import description_of
from simcards.players.entrant import Entrant, Seating
from simcards.results.description import Average, Sample
from simcards.results.measure import Measure
from simcards.results.rows import Row, sizes_default_first, varies
from simcards.results.tables.simulation import Ending, Seat, best_seat
from simcards.runner.plan import Plan
from simcards.runner.tally import Tally
from simcards.studies import reading
from simcards.studies.study import Conclusion, Part, Scope, Study
from simcards.text import listed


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
        method=[reading.FIXED_SEATS],
    )


def _read(tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    setup, [seating] = tally.plan.setup, tally.plan.wanted
    deals, unusual = tally.deals_dealt(seating), tally.unusual_rate(seating)
    sample = Sample(setup, deals, tally.group_sizes)
    yield from reading.seats(tally, seating)
    for end, rate in zip(setup.game.endings, (unusual.transformed(1 - unusual.value, -1), unusual), strict=True):
        yield Ending(setup, end, Measure.of_rate(rate), round(rate.value * deals.sum()))
    yield sample.average("moves a deal", tally.moves(seating))
    if deals.sum() > tally.deals:
        yield Average(setup, "deals a match", Measure.of_mean(tally.ratio(deals, tally.group_sizes)))
    yield from description_of(setup.game).describe(tally.described(seating), sample)
