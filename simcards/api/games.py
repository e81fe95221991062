"""The functions that look at single games and moves."""

import functools
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

from simcards import inputs
from simcards.api.result import Result
from simcards.api.running import Run, Running
from simcards.compiling.snapshot import digest, take_snapshot
from simcards.errors import InputError
from simcards.games import find_game
from simcards.inputs import DEFAULT_SEED, Count, Players, PolicyLike, Rules
from simcards.results.findings import Row
from simcards.runner.workers import map_in_order
from simcards.studies.check import check_policy, every_setup
from simcards.studies.replay import replay_games
from simcards.studies.review import MAX_PLAYOUTS, review_deal, review_findings, take_records
from simcards.studies.simulate import seat_tables
from simcards.table import narration, records
from simcards.table.record_files import referee_file
from simcards.table.records import Deal, Record


def replay(
    game: str,
    policies: PolicyLike | list[PolicyLike],
    *,
    deal: Count = 0,
    games: Count = 1,
    find: str | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    seed: Count = DEFAULT_SEED,
) -> list[Record]:
    """The records of games from number `deal` on; with `find`, of those that are a "stalemate", "burn" or "loss"."""
    played = replayed(game, policies, deal, games, find, players, rules, variant, seed)
    return [each.to_record(final) for deals in played for each, final in deals]


def replayed(
    game: str,
    policies: Any,
    deal: Count,
    games: Count,
    find: str | None,
    players: Players | None,
    rules: Rules | None,
    variant: str | None,
    seed: Count,
) -> Iterator[list[tuple[Deal, Any]]]:
    """`replay` as a stream, for the command line."""
    found = find_game(game)
    tables = seat_tables(found, inputs.read_entrants(found, inputs.as_list(policies)), players, rules, variant)
    if len(tables) > 1:
        raise InputError("replay shows one table size at a time. Give --players one number.")
    first = inputs.read_count(deal, "--deal", least=0)
    return replay_games(*tables[0], inputs.read_seed(seed), first, inputs.read_count(games), find)


def referee(file: str | Path) -> Iterator[Record]:
    """Plays a file's records through the engine one by one, and yields each with its seats and result filled in."""
    for _, deal, final in referee_file(Path(file)):
        yield deal.to_record(final)


def narrate(record: Record, symbols: bool = True) -> str:
    """A record in words, move by move."""
    return "\n".join(narration.narrate(records.referee(record)[0], symbols))


def review(
    file: str | Path,
    *,
    seat: int | None = None,
    playouts: Count = 1000,
    top: Count = 10,
    seed: Count = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """For each move of a file's records: the mover's chance of winning, beside that of the best move found."""
    run, seed, top = Run(running), inputs.read_seed(seed), inputs.read_count(top, "--top")
    playouts = inputs.read_count(playouts, "--playouts", least=10, most=MAX_PLAYOUTS)
    if running.get("cluster") is not None:
        raise InputError("review runs on this machine only. Leave out the cluster.")
    deals = take_records(referee_file(Path(file)))
    if seat is not None and not any(seat in range(deal.setup.players) for _, deal in deals):
        raise InputError(f"no record has a seat {seat}. Seats count from 0.")
    options = [*(["--seat", seat] if seat is not None else []), "--playouts", playouts, "--top", top, "--seed", seed]
    command = shlex.join(map(str, ["simcards", "review", "--file", file, *options]))
    reviewers = [
        take_snapshot(game.appraise).fingerprint for game in dict.fromkeys(deal.setup.game for _, deal in deals)
    ]
    contents = [(line, deal.setup.columns, deal.deck, deal.opener, deal.moves, deal.notes) for line, deal in deals]
    with run.opened("review", digest(options, reviewers, contents)):
        run.write_plan("review", command)
        tasks = [
            functools.partial(review_deal, index, *each, seat, playouts, seed) for index, each in enumerate(deals, 1)
        ]
        moves: list[Row] = []
        try:
            for done, rows in enumerate(map_in_order(tasks, run.jobs), 1):
                moves += rows
                run.progress(done, len(deals))
        except KeyboardInterrupt:
            raise run.interrupted(review_findings(deals, moves, top, seed, command, partial=True)) from None
        return run.finish(review_findings(deals, moves, top, seed, command, partial=False))


def check(
    game: str,
    policy: PolicyLike,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
) -> Result:
    """Tries a policy at every table size and under every rule, or just those given, and measures its speed."""
    found = find_game(game)
    is_narrowed = players is not None or rules or variant
    setups = inputs.read_setups(found, players, rules, variant) if is_narrowed else every_setup(found)
    own, random, greedy = inputs.read_entrants(found, [policy, "random", "greedy"])
    count = None if games is None else inputs.read_count(games)
    return Result(check_policy(setups, own, random, greedy, count, inputs.read_seed(seed)))
