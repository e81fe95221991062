"""The functions that show and check single games."""

import math
from collections.abc import Generator, Iterator, Mapping
from typing import TYPE_CHECKING

from simcards.api.result import Result
from simcards.api.running import Run
from simcards.core import inputs
from simcards.core.game import Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.loading import Policies, PolicyLike, is_folder, policy_list, read_entrants
from simcards.players.pool import Pool
from simcards.studies.check import check_folder, check_policy, every_setup
from simcards.studies.replay import replay_games
from simcards.studies.simulate import fixed_seating, fixed_setups
from simcards.table import referee as refereeing
from simcards.table.records import Record
from simcards.table.referee import Records
from simcards.table.table import Table

if TYPE_CHECKING:
    import pandas as pd


def replay(
    game: str,
    policies: Policies,
    *,
    deal: Count = 0,
    games: Count = 1,
    find: str | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    seed: Count = DEFAULT_SEED,
    move_timeout: float | str | None = None,
) -> list[Record]:
    """The records of games from number `deal` on; with `find`, of those that are a "stalemate", "burn" or "loss"."""
    played = replayed(game, policies, deal, games, find, players, rules, variant, seed, move_timeout)
    return [record for table in played for record in table.records()]


def replayed(
    game: str,
    policies: Policies | None,
    deal: Count,
    games: Count,
    find: str | None,
    players: Players | None,
    rules: Rules | None,
    variant: Variant | None,
    seed: Count,
    move_timeout: float | str | None,
) -> Generator[Table, None, None]:
    """`replay` as a stream, for the command line."""
    found = find_game(game)
    with Pool(inputs.read_move_timeout(move_timeout)) as pool:
        entrants = read_entrants(found, policy_list(policies), pool)
        setups = fixed_setups(found, entrants, players, rules, variant)
        setup = inputs.one_setup(setups, "replay shows one table size at a time. Give --players one number.")
        first = inputs.read_count(deal, "--deal", least=0)
        yield from replay_games(
            setup, fixed_seating(setup, entrants), inputs.read_seed(seed), first, inputs.read_count(games), find
        )


def referee(file: Records, *, keep_going: bool = False) -> Iterator[Record]:
    """Plays the records of a file or a list through, and yields each with its seats and result filled in.

    With `keep_going`, the error comes after the last good record, and has a line for each wrong one.
    """
    errors: list[InputError] = []
    for _, table in refereeing.referee(file, on_error=errors.append if keep_going else None):
        yield table.record()
    if errors:
        raise InputError("\n".join(map(str, errors)))


def narrate(record: Mapping[str, object], symbols: bool = True) -> str:
    """A record in words, move by move."""
    return Table.from_record(record).narrate(symbols=symbols)


def positions(records: Records) -> "pd.DataFrame":
    """A row for each move of one game's records: what the mover saw, the move, and the mover's share of the deal."""
    import pandas as pd

    rows, game = [], None
    for record, (_, played) in enumerate(refereeing.referee(records, whole=False), 1):
        if (game := game or played.setup.game) is not played.setup.game:
            raise InputError(f"record {record} is not of {game.title}, as the first is. Take one game at a time.")
        wins = played.wins or [math.nan] * played.setup.players
        for number, (table, move) in enumerate(played.history(), 1):
            rows.append((record, number, *table.view(), move, float(wins[table.seat])))
    return pd.DataFrame(rows, columns=["record", "move_number", *(game.view_fields if game else ()), "move", "win"])


def check(
    game: str,
    policy: PolicyLike,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    move_timeout: float | str | None = None,
    jobs: Count | None = None,
) -> Result:
    """Tries a policy at every table size and under every rule, or just those given, and measures its speed.

    Given a folder, it has a row for each policy there, and raises no error for one that fails.
    """
    found, seed = find_game(game), inputs.read_seed(seed)
    is_narrowed = players is not None or rules or variant
    setups = inputs.read_setups(found, players, rules, variant) if is_narrowed else every_setup(found)
    count, is_many = None if games is None else inputs.read_count(games), is_folder(found, policy)
    with Run({"jobs": jobs, "move_timeout": move_timeout}, outlives_failures=is_many) as run:
        if is_many:
            return Result(check_folder(setups, policy, count, seed, run.pool, run.jobs))
        return Result(check_policy(setups, read_entrants(found, [policy], run.pool)[0], count, seed))
