"""Sets advice against what really happens in games among masters. Prints the Markdown tables of the docs."""

import argparse
import functools
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from markdown_tables import Row, print_table

from simcards import cards, jit, maija
from simcards.ai.beliefs import Piles
from simcards.commands.advise import at_random
from simcards.commands.adviser import Adviser
from simcards.core.game import PLAYING, WIN, Setup, SomeGame
from simcards.core.streams import Rng, derive, restart
from simcards.games import beliefs_of, dialogue_of, find_game
from simcards.jit.entries import Entry, words_of
from simcards.jit.snapshot import take_snapshot
from simcards.jit.structs import copy_into, scratch
from simcards.players.entrant import Entrant
from simcards.run.playouts import Position
from simcards.table.playthrough import Playthrough

SEED = 1
MOST_MOVES, ONE_MOVE_IN = 150, 8  # positions are picked blindly, since a deal's length hints at its result
PLAYOUTS, REAL_PLAYOUTS, ADVICE_PLAYOUTS = 12, 100, 300
MASTERS_OWN = -1
# The games behind a gain, by how the position is known. Sedma's gains are small, and need many.
GAIN_GAMES = {"maija": {"remembered": 120}, "sedma": {"remembered": 1_000, "in play": 2_000}}
TABLES: list[tuple[str, int, dict[str, object]]] = [
    *(("maija", players, {}) for players in range(2, 7)),
    *(("sedma", players, {}) for players in range(2, 5)),
    ("sedma", 2, {"match": "points:200"}),
    ("sedma", 4, {"match": "stakes:4"}),
]


@functools.cache
def real_wins(game: SomeGame) -> Entry:
    """Returns a function that sums a mover's score when masters play the real hands on, and any match to its end."""
    engine, view_for, beliefs, kind = game.engine, game.view, beliefs_of(game), game.state_class
    master = game.built_in("master")

    def wins(start: Any, first_move: int, playouts: int, key: int) -> int:
        state, rng, piles, view, total = scratch(kind), scratch(Rng), scratch(Piles), view_for(start, start.seat), 0
        piles.loose, piles.is_forgetful = beliefs.unseen(view), False
        beliefs.gather(view, start, piles)
        for number in range(playouts):
            restart(rng, derive(key, number))
            copy_into(state, start)
            beliefs.lay_out(view, rng, piles, state)  # nobody knows the order of the stock
            move = first_move
            while True:
                own = master(view_for(state, state.seat), rng)
                engine.step(state, own if move == MASTERS_OWN else move)
                move = MASTERS_OWN
                if state.end != PLAYING:
                    if engine.settle(state):
                        break
                    engine.shuffle(state, rng)
                    engine.deal(state)
            total += engine.score(state, start.seat)
        return total

    return jit.compile_entry(take_snapshot(wins), (kind, int, int, int), "the real games")


def real_chance(table: Playthrough, move: int, playouts: int, key: int) -> float:
    return real_wins(table.setup.game)(words_of(table.state), move, playouts, key) / (WIN * playouts)


def typed(table: Playthrough, remembers: bool, seed: int) -> Position:
    """Returns the position as `advise` is told it: what is in sight, and perhaps all that could be remembered."""
    view: Any = table.view()
    seats = [(view.seat + step) % view.players for step in range(view.players)]
    options: dict[str, object] = {"stock": view.stock_size}
    if isinstance(view, maija.View):
        options |= {"attack": view.table, "trump": cards.show(view.trump_card)}
        options["sizes"] = [view.hand_sizes[seat] for seat in seats]
        if remembers:
            options |= {"discards": view.discards, "known": [view.known[seat] for seat in seats]}
    else:
        options["trick"] = [move.cards for move in table.moves if move.cards & view.trick]
        options |= {"points": [view.points[seat] for seat in seats], "played": sum(view.played) * remembers}
        if view.rules.match:
            options["match_score"] = [int(view.match_score[seat]) for seat in seats[: table.setup.sides]]
    read = dialogue_of(table.setup.game).read_position(view.hand, view.players, table.setup.rules, **options)
    return Position(functools.partial(read.fill, at_random(seed)), read.named)


WAYS: dict[str, Callable[[Playthrough, int], Position]] = {
    "seen": lambda table, key: typed(table, False, key),
    "remembered": lambda table, key: typed(table, True, key),
    "in play": lambda table, key: Position.of(table.view()),
}


def usual_length(setup: Setup) -> int:
    """Returns the median number of moves in a deal among masters."""
    lengths = []
    for number in range(100):
        table = Playthrough(setup.game.setup(setup.players), SEED + 1, number)
        while not table.over:
            table.play(table.ask("master"))
        lengths.append(len(table.moves))
    return int(np.median(lengths))


def third_of(table: Playthrough, length: int) -> int:
    """Returns the third of the deal by the number of the move, which says nothing of the result."""
    moves = len(table.moves)
    return min(2, 3 * (moves % length if table.setup.rules_text else moves) // length)


def adviser_for(setup: Setup) -> Adviser:
    master = Entrant.of(setup.game.built_in("master"))
    return Adviser(setup, master, master, threads=1)


def turns(setup: Setup, number: int) -> Iterator[Playthrough]:
    """Yields a game at each turn. The caller makes the move."""
    table = Playthrough(setup, SEED, number)
    while not table.over and len(table.moves) < MOST_MOVES:
        yield table


def errors(setup: Setup, games: int) -> Iterator[Row]:
    """Yields the stated chance of master's move less the real one, for each way of knowing the position."""
    playouts, chance, length = adviser_for(setup).playouts, random.Random(SEED), usual_length(setup)
    sums, counts = np.zeros((len(WAYS), games, 3)), np.zeros((games, 3))
    for number in range(games):
        for table in turns(setup, number):
            move = table.ask("master")
            if chance.randrange(ONE_MOVE_IN) == 0:
                key, third = chance.getrandbits(62), third_of(table, length)
                real = real_chance(table, move, PLAYOUTS, derive(key, -1))
                for index, way in enumerate(WAYS.values()):
                    sums[index, number, third] += (
                        playouts.weigh(way(table, key), [move], PLAYOUTS, key)[0].chance.value - real
                    )
                counts[number, third] += 1
            table.play(move)
    for name, found in zip(WAYS, sums, strict=True):
        yield [name, in_hundred(found.sum(axis=1), counts.sum(axis=1)), *map(in_hundred, found.T, counts.T)]


def gain(setup: Setup, way: str, games: int) -> str:
    """Returns what a side gains over master by following the first advice, with the position known in this way.

    A game's gain is the sum of what each advised move gains at the real table, if masters were to play on from it.
    """
    adviser, gains = adviser_for(setup), np.zeros(games)
    for number in range(games):
        for table in turns(setup, number):
            key = derive(number, len(table.moves)) % 2**62
            if (table.seat - number) % setup.sides:
                table.play(table.ask("master"))
                continue
            move = cards.parse(adviser.rank(WAYS[way](table, key), ADVICE_PLAYOUTS, key)[0].move)
            advised, usual = (real_chance(table, each, REAL_PLAYOUTS, derive(key, -1)) for each in (move, MASTERS_OWN))
            gains[number] += advised - usual
            table.play(move)
    return in_hundred(gains, np.ones(games))


def in_hundred(sums: Any, counts: Any) -> str:
    """Returns a mean and its interval, from a sum and a count for each game."""
    mean = sums.sum() / counts.sum()
    reach = 1.96 * np.linalg.norm(sums - mean * counts) / counts.sum()
    return f"{100 * mean:+.1f} ± {100 * reach:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="for the errors")
    parser.add_argument("--only", choices=["errors", "gains"])
    options = parser.parse_args()
    setups = [find_game(game).setup(players, rules) for game, players, rules in TABLES]
    names = {setup: f"{setup.game.name}, {setup.players} {setup.rules_text}".strip() for setup in setups}
    if options.only != "gains":
        rows = ([names[setup], *row] for setup in setups for row in errors(setup, options.games))
        print_table(
            "A chance's error, in games in 100", ["table", "told", "all", "first third", "second", "last"], rows
        )
    if options.only != "errors":
        gains = (
            [names[setup], way, gain(setup, way, games)]
            for setup in setups
            if not setup.rules_text
            for way, games in GAIN_GAMES[setup.game.name].items()
        )
        print_table("Following the first advice, in games in 100", ["table", "told", "gain over master"], gains)


if __name__ == "__main__":
    main()
