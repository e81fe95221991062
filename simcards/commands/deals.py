"""`deals` and `simulate --rows` give a row for each seat of each game."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil
from numpy.typing import NDArray

from simcards.commands.seating import fixed_seating, fixed_setups
from simcards.core import inputs
from simcards.core.game import WIN, Setup, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.kernel import MOVES, UNUSUAL_DEALS
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError, RunError
from simcards.files import replace_file
from simcards.games import description_of, find_game
from simcards.players.entrant import Seating
from simcards.players.loading import Policies, policy_list, read_entrants
from simcards.report.bulk_csv import Coded, csv_lines
from simcards.report.rows import distinct
from simcards.run.itemised import stretches
from simcards.run.run import Run

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_GAMES = 100_000
_BYTES_A_CELL = 8

Columns = dict[str, NDArray[Any] | Coded]


def deals(
    game: str,
    policies: Policies,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count = DEFAULT_GAMES,
    seed: Count = DEFAULT_SEED,
    jobs: Count | None = None,
    move_timeout: float | str | None = None,
) -> "pd.DataFrame":
    """Returns a row for each seat of each game that `simulate` plays, with what it was dealt and how it ended."""
    import pandas as pd

    with Run({"jobs": jobs, "move_timeout": move_timeout}) as run:
        found, count, seed = find_game(game), inputs.read_count(games), inputs.read_seed(seed)
        entrants = read_entrants(found, policy_list(policies), run.pool)
        setups = fixed_setups(found, entrants, players, rules, variant)
        setup = inputs.one_setup(setups, "a frame is of one table size. Give players one number.")
        rows, seating = count * setup.players, fixed_seating(setup, entrants)
        _refuse_if_too_large(rows * (len(description_of(found).DEALT) + 8) * _BYTES_A_CELL)
        run.try_policies((each, setup) for each in entrants)
        whole: dict[str, NDArray[Any]] = {}
        names: dict[str, Sequence[object]] = {}
        done = 0
        for columns in _columns(setup, seating, seed, count, run.jobs):
            for name, column in columns.items():
                if isinstance(column, Coded):
                    names[name], column = column.values, column.codes
                if name not in whole:
                    whole[name] = np.empty(rows, column.dtype)
                whole[name][done : done + len(column)] = column
            done += len(column)
        run.check_memories()
    texts = {name: pd.Categorical.from_codes(whole[name], each) for name, each in names.items() if name != "win"}
    return pd.DataFrame({**whole, **texts, "win": whole["win"] / WIN}, copy=False)


def _refuse_if_too_large(size: int) -> None:
    if size > (free := psutil.virtual_memory().available // 2):
        raise InputError(
            f"these rows would take {size / 2**30:,.1f} GB, and {free / 2**30:,.1f} GB can be spared. "
            "Ask for fewer games, or write them to a file with `simulate --rows`."
        )


def write_rows(path: Path, tables: Sequence[tuple[Setup, Seating, int]], seed: int, run: Run) -> None:
    """Writes the rows of so many games at each table as CSV, a stretch at a time."""

    def parts() -> Iterator[bytes]:
        stream = (each for setup, seating, count in tables for each in _columns(setup, seating, seed, count, run.jobs))
        for index, columns in enumerate(stream):
            yield f"{','.join(columns)}\n".encode() * (index == 0) + csv_lines(list(columns.values()))
        run.check_memories()

    try:
        replace_file(path, parts())
    except OSError as error:
        raise RunError(f"{path} could not be written: {error.strerror}. Make room, or choose other --rows.") from None


def _columns(setup: Setup, seating: Seating, seed: int, games: int, threads: int) -> Iterator[Columns]:
    description, players = description_of(setup.game), setup.players
    labels = distinct(each.label for each in seating)
    by_seat, shares = np.array([labels.index(each.label) for each in seating], np.int8), np.arange(WIN + 1) / WIN
    dealt = description.DEALT.items()
    for stretch in stretches(setup, [seating], seed, games, threads):
        row, count = stretch.row(seating), len(stretch.numbers)
        yield {
            "deal": stretch.numbers.repeat(players),
            "players": np.full(count * players, players),
            "seat": np.tile(np.arange(players), count),
            "policy": Coded(np.tile(by_seat, count), labels),
            "win": Coded(stretch.scores(seating).ravel(), shares.tolist()),
            "moves": row[:, MOVES].repeat(players),
            "end": Coded((row[:, UNUSUAL_DEALS] > 0).astype(np.int8).repeat(players), setup.game.endings),
            **{name: stretch.dealt[name].ravel().astype(each.kind, copy=False) for name, each in dealt},
            description.ENDED: stretch.ended(seating).ravel(),
        }
