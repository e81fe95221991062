"""Sets `advise` against what really happens in games among masters. Prints the Markdown table of the docs."""

import argparse
import itertools
import random
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from markdown_tables import Row, print_table

import simcards
from simcards import cards, maija

SEED, PLAYOUTS = 1, 300
MOST_MOVES = 150  # positions come from the first so many of a deal
TABLES = [("maija", 2), ("maija", 3), ("maija", 4), ("sedma", 2), ("sedma", 4)]


class Trial(NamedTuple):
    error: float  # the chance that was given for master's move, less the real result
    gain: float  # the real result after the advised move, less that after master's


def typed(table: simcards.Table, played: Sequence[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the options of `advise` for what the mover sees, and for what else it could remember."""
    view: Any = table.view()
    seats = [(view.seat + step) % view.players for step in range(view.players)]
    seen = {"hand": view.hand, "players": view.players, "stock": view.stock_size}
    if isinstance(view, maija.View):
        seen |= {"attack": view.table, "trump": cards.show(view.trump_card)}
        seen["sizes"] = [view.hand_sizes[seat] for seat in seats]
        return seen, {"discards": view.discards, "known": [view.known[seat] for seat in seats]}
    seen["trick"] = [card for card in played if cards.parse(card) & view.trick]
    seen["points"] = [view.points[seat] for seat in seats]
    return seen, {"played": sum(view.played)}


def result_after(table: simcards.Table, move: str) -> float:
    """Returns the mover's share of the win when masters play on after this move."""
    seat, table = table.seat, table.copy()
    table.play(cards.parse(move))
    while table.wins is None:
        table.play(table.ask("master"))
    return table.wins[seat]


def moments(game: str, players: int) -> Iterator[tuple[Any, int]]:
    """Yields records, each with the number of a move. It is chosen blindly, as a deal's length hints at the result."""
    chance = random.Random(SEED)
    for deal in itertools.count():
        record: Any = simcards.replay(game, "master", players=players, seed=SEED, deal=deal)[0]
        if (number := chance.randrange(MOST_MOVES)) < len(record["moves"]):
            yield record, number


def trials(record: Any, number: int) -> list[Trial]:
    """Returns two trials of one position: from what is seen, and from all that could be remembered."""
    table = simcards.Table.from_record(record, moves=number)
    seen, remembered = typed(table, [card for move in record["moves"][:number] for card in move["cards"]])
    own = cards.show(cards.parse(" ".join(record["moves"][number]["cards"])))
    found, real = [], result_after(table, own)
    for position in (seen, seen | remembered):
        advised = simcards.advise(record["game"], **position, playouts=PLAYOUTS, seed=record["number"])
        advice = advised.tables["advice"].set_index("move")
        found.append(Trial(advice.chance[own] - real, result_after(table, advice.index[0]) - real))
    return found


def in_hundred(values: Sequence[float]) -> str:
    reach = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{100 * statistics.fmean(values):+.1f} ± {100 * reach:.1f}"


def rows(positions: int) -> Iterator[Row]:
    for game, players in TABLES:
        chosen = itertools.islice(moments(game, players), positions)
        seen, remembered = zip(*itertools.starmap(trials, chosen), strict=True)
        errors, gains = zip(*(zip(*each, strict=True) for each in (seen, remembered)), strict=True)
        yield [game, str(players), *map(in_hundred, (*errors, *gains))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=2_000)
    headings = ["game", "players", "error, seen", "error, remembered", "gain, seen", "gain, remembered"]
    print_table("advise against real results, in games in 100", headings, rows(parser.parse_args().positions))
