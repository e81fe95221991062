"""`replay`, `referee` and `positions` play single games again, from their numbers or from records."""

import contextlib
import functools
import json
import math
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import NDArray

from simcards.commands import options as o
from simcards.commands.review import MOST_SHOWN, write_page
from simcards.commands.seating import fixed_seating, fixed_setups
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.game import Setup, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.kernel import SCORES, UNUSUAL_DEALS
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError, RunError, unknown
from simcards.games import all_games, find_game
from simcards.players.entrant import Seating
from simcards.players.loading import Policies, policy_list, read_entrants
from simcards.players.pool import Pool
from simcards.players.weights import mention_untrained
from simcards.report import exports
from simcards.report.columns import wrapped
from simcards.report.exports import Format
from simcards.report.rows import Cells, setup_cells, with_rules_label
from simcards.report.text import markdown_row, terminal_width
from simcards.run.executors import interruptibly
from simcards.run.pace import affordable_games
from simcards.run.plan import Plan
from simcards.run.replaying import ReplayableError, play_again, scan
from simcards.run.run import MoveTimeout
from simcards.run.tally import Counts
from simcards.table import referee as refereeing
from simcards.table.narration import describe_outcome
from simcards.table.playthrough import Playthrough
from simcards.table.records import Record
from simcards.table.referee import Records
from simcards.text import can_show_symbols, listed, notices, one_line, plural, read_path

if TYPE_CHECKING:
    import pandas as pd


MAX_SEARCHED = 10_000_000
_SEARCH_SECONDS = 60
_FINDABLE = listed(["loss (for seat 0)", *(game.unusual_end for game in all_games())], "or")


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
    page: str | Path | None = None,
) -> list[Record]:
    """Returns the records of games from number `deal` on, or with `find`, of those that end in that way."""
    pictured = _Page(page)
    played = _replayed(game, policies, deal, games, find, players, rules, variant, seed, move_timeout)
    records = [record for table in map(pictured.keep, played) for record in table.records()]
    pictured.write()
    return records


class _Page:
    """The page that shows the first deals, if one is asked for."""

    def __init__(self, path: str | Path | None) -> None:
        self._path = None if path is None else read_path(path)
        self._deals: list[tuple[int, Playthrough]] = []
        if self._path and self._path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"a page's file ends in .html, and {path} doesn't.")

    def keep(self, table: Playthrough, line: int | None = None) -> Playthrough:
        for deal in table.deals() if self._path else ():
            if len(self._deals) <= MOST_SHOWN:
                self._deals.append((line or len(self._deals) + 1, deal))
        return table

    def write(self, file: str | None = None) -> None:
        if self._path and self._deals:
            write_page(self._deals[:MOST_SHOWN], self._path, file)
            notices.info(
                "Wrote %s%s.", self._path, f", with the first {MOST_SHOWN} deals" * bool(self._deals[MOST_SHOWN:])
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
    """Returns a record in words, move by move."""
    return Playthrough.from_record(record).narrate(symbols=symbols)


def positions(records: Records) -> "pd.DataFrame":
    """Returns a row for each move of one game's records: the mover's view, its move, and its share of the deal."""
    import pandas as pd

    rows, origins, game = [], [], None
    for record, (_, played) in enumerate(refereeing.referee(records, whole=False), 1):
        if (game := game or played.setup.game) is not played.setup.game:
            raise InputError(f"record {record} is not of {game.title}, as the first is. Take one game at a time.")
        deal, wins = played.deal, played.wins or [math.nan] * played.setup.players
        for number, (table, move) in enumerate(played.history(), 1):
            rows.append((record, number, *table.view(), move, float(wins[table.seat])))
            origins.append((deal.seed, deal.number, deal.policies[table.seat] if deal.policies else None))
    frame = pd.DataFrame(rows, columns=["record", "move_number", *(game.view_fields if game else ()), "move", "win"])
    # As objects at first, or one record without a seed would turn the others' into floats.
    origin = pd.DataFrame(origins, columns=["seed", "deal", "policy"], dtype=object)
    return frame.join(origin.astype({"seed": "Int64", "deal": "Int64"}))


def replay_as_text(
    game: o.AnyGame = None,
    policies: o.Policies = None,
    *,
    deal: Annotated[str, Option("K", "The number of the first deal, or match.  [default: 0]")] = "0",
    games: Annotated[str, Option("N", "How many to show.  [default: 1]")] = "1",
    find: Annotated[str | None, Option("END", f"Only deals that end so: {_FINDABLE}.")] = None,
    file: Annotated[
        list[str] | None, Option("FILE", "Referee the records of this file; - is standard input.", gather=list)
    ] = None,
    moves: Annotated[bool, Option("", "With --file, tell every move too.")] = False,
    keep_going: Annotated[bool, Option("", "With --file, report every wrong record.")] = False,
    page: Annotated[str | None, Option("FILE", "Also draw and review the deals on this HTML page.")] = None,
    ascii_only: o.Ascii = False,
    players: o.SeatedPlayers = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    seed: o.Seed = DEFAULT_SEED,
    move_timeout: MoveTimeout = None,
    form: o.Format = Format.TABLE,
) -> Iterator[str]:
    """Runs `replay` or `referee` for the command line, and yields the text of one game at a time."""
    pictured = _Page(page)
    if file:
        if game or find or players or rules or variant or (deal, games) != ("0", "1"):
            raise InputError("a record carries its own game, rules and deal. With --file, leave the others out.")
        yield from _refereed_as_text(list(map(Path, file)), form, moves, ascii_only, keep_going, pictured)
    elif keep_going:
        raise InputError("--keep-going is for refereeing records. Give --file too.")
    elif game is None:
        raise InputError("name a game and its policies, as in `simcards replay maija greedy`, or give --file.")
    else:
        played = _replayed(game, policies, deal, games, find, players, rules, variant, seed, move_timeout)
        with contextlib.closing(played):
            yield from _replayed_as_text(map(pictured.keep, played), form, ascii_only)
    pictured.write(file[0] if file and not file[1:] else None)


def _replayed(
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
) -> Generator[Playthrough, None, None]:
    """Yields the games that the options of `replay` name, each played to its end."""
    found = find_game(game)
    with Pool(inputs.read_move_timeout(move_timeout)) as pool:
        entrants = read_entrants(found, policy_list(policies), pool)
        setups = fixed_setups(found, entrants, players, rules, variant)
        setup = inputs.one_setup(setups, "replay shows one table size at a time. Give --players one number.")
        first = inputs.read_count(deal, "--deal", least=0)
        yield from _replay_games(
            setup, fixed_seating(setup, entrants), inputs.read_seed(seed), first, inputs.read_count(games), find
        )


def _replay_games(
    setup: Setup, seating: Seating, seed: int, first: int, games: int, find: str | None
) -> Iterator[Playthrough]:
    mention_untrained((entrant, setup) for entrant in seating)
    numbers = range(first, first + games) if find is None else _find(setup, seating, seed, first, games, find)
    for number in numbers:
        yield interruptibly(functools.partial(play_again, setup, seating, seed, number))


def _find(setup: Setup, seating: Seating, seed: int, first: int, games: int, find: str) -> list[int]:
    """Returns the numbers of the first games that end in the wanted way."""
    kind = str(find).strip().lower()
    if kind not in (setup.game.unusual_end, "loss"):
        raise unknown(f"{setup.game.name} outcome to find", find, (setup.game.unusual_end, "loss"))

    def is_wanted(counts: Counts) -> NDArray[np.bool_]:
        return np.asarray(counts[:, :, SCORES] == 0 if kind == "loss" else counts[:, :, UNUSUAL_DEALS] > 0)

    def plans(deals: int) -> list[Plan]:
        return [Plan(setup, seed, deals, (seating,), rotate=False)]

    searched = affordable_games(plans, MAX_SEARCHED, _SEARCH_SECONDS)
    numbers = [number for number, _ in islice(scan(plans(searched)[0], first, is_wanted), games)]
    where = f"in the {plural(searched, 'deal')} from deal {first} on"
    if not numbers:
        raise RunError(f"there is no {kind} {where}. Try other policies or rules, or look further with --deal.")
    if len(numbers) < games:
        notices.info("Found only %s %s.", len(numbers), where)
    return numbers


def _replayed_as_text(games: Iterator[Playthrough], form: Format, ascii_only: bool) -> Iterator[str]:
    try:
        for count, game in enumerate(games):
            if form is Format.TABLE:
                yield _story(game, ascii_only)
            else:
                for index, table in enumerate(game.deals()):
                    yield _record_line(table, form, {"number": table.deal.number}, is_first=count == index == 0)
    except ReplayableError as failure:
        try:
            if failure.table and form is Format.TABLE:
                yield _story(failure.table, ascii_only)
        finally:  # the failure counts even if nobody reads the story
            raise failure


def _refereed_as_text(
    paths: Sequence[Path], form: Format, moves: bool, ascii_only: bool, keep_going: bool, page: _Page
) -> Iterator[str]:
    if paths.count(Path("-")) > 1:
        raise InputError("standard input can be read only once. Give --file - once.")
    count = wrong = 0

    def report(error: InputError) -> None:
        nonlocal wrong
        wrong += 1
        notices.error("error: %s", error)

    for count, (path, line, table) in enumerate(_refereed(paths, report if keep_going else None), 1):
        page.keep(table, line)
        file: Cells = {"file": str(path)} if paths[1:] else {}
        where = f"{one_line(str(path))}, line {line}" if file else f"line {line}"
        if form is Format.JSON:
            yield json.dumps({**table.record(), **file}) + "\n"
        elif form is not Format.TABLE:
            yield _record_line(table, form, {**file, "line": line}, is_first=count == 1)
        elif moves:
            yield (f"{where}:\n" if file else "") + _story(table, ascii_only)
        else:
            outcome = describe_outcome(table.outcome or {})
            yield f"{where}: {table.setup.game.name}, {len(table.moves)} moves, {outcome}\n"
    if wrong:
        raise InputError(f"found {plural(wrong, 'error')}, and {plural(count, 'good record')}.")
    if form is Format.TABLE:
        yield f"{count:,} checked: every move is legal.\n"


def _story(table: Playthrough, ascii_only: bool) -> str:
    """Returns the game in words, wrapped for the terminal."""
    story, width = table.narrate(symbols=can_show_symbols(sys.stdout) and not ascii_only), terminal_width()
    return "\n".join(wrapped(line, width) for line in story.split("\n")) + "\n\n"


def _record_line(table: Playthrough, form: Format, place: Cells, is_first: bool) -> str:
    """Returns a deal's line in this format. The first one comes with the heading."""
    if form is Format.JSON:
        return json.dumps(table.record()) + "\n"
    outcome = table.outcome or {}
    row: Cells = {**place, **setup_cells(table.setup), "moves": len(table.moves), "end": str(outcome["end"])}
    for name in ("wins", *(name for game in all_games() for name in game.scores)):  # one file may have several games
        row[name] = " ".join(map(str, outcome.get(name, [])))
    if form is Format.CSV:
        return exports.as_csv([with_rules_label(row)], header=is_first)
    heading = [list(row), ["---"] * len(row)] if is_first else []
    return "".join(f"{markdown_row(cells)}\n" for cells in (*heading, list(map(str, row.values()))))


def _refereed(
    paths: Sequence[Path], on_error: Callable[[InputError], None] | None
) -> Iterator[tuple[Path, int, Playthrough]]:
    """Yields each good record of these files, with its file and its line."""
    for path in paths:
        try:
            yield from ((path, line, table) for line, table in refereeing.referee(path, on_error=on_error))
        except InputError as error:  # with `on_error`, that of a file which is missing or empty
            if on_error is None:
                raise
            on_error(error)
