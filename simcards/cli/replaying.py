"""Printing games as they are replayed or refereed, one at a time."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from simcards.cli.options import Form
from simcards.cli.streams import say
from simcards.cli.terminal import policies_printing_to_stderr, write
from simcards.errors import InputError
from simcards.games import all_games
from simcards.report import exports
from simcards.report.columns import wrapped
from simcards.report.text import markdown_row, terminal_width
from simcards.results.rows import Cells, setup_cells, with_rules_label
from simcards.runner.replaying import FailedMove
from simcards.table.narration import describe_outcome
from simcards.table.referee import referee
from simcards.table.table import Table
from simcards.text import can_show_symbols, one_line, plural


def print_replays(games: Iterator[Table], form: Form, ascii_only: bool) -> None:
    def next_game() -> Table | None:
        with policies_printing_to_stderr():
            return next(games, None)

    try:
        for count, game in enumerate(iter(next_game, None)):
            if form is Form.TABLE:
                _write_story(game, ascii_only)
            else:
                for index, table in enumerate(game.deals()):
                    _write_record(table, form, {"number": table.deal.number}, is_first=count == index == 0)
    except FailedMove as failure:
        if form is Form.TABLE:
            with contextlib.suppress(BrokenPipeError):
                _write_story(failure.table, ascii_only)
        raise


def print_refereed(paths: Sequence[Path], form: Form, moves: bool, ascii_only: bool, keep_going: bool) -> None:
    if paths.count(Path("-")) > 1:
        raise InputError("standard input can be read only once. Give --file - once.")
    count = wrong = 0

    def report(error: InputError) -> None:
        nonlocal wrong
        wrong += 1
        say(f"error: {error}")

    for count, (path, line, table) in enumerate(_refereed(paths, report if keep_going else None), 1):
        file: Cells = {"file": str(path)} if paths[1:] else {}
        where = f"{one_line(str(path))}, line {line}" if file else f"line {line}"
        if form is Form.JSON:
            write(json.dumps({**table.record(), **file}) + "\n")
        elif form is not Form.TABLE:
            _write_record(table, form, {**file, "line": line}, is_first=count == 1)
        elif moves:
            write(f"{where}:\n" if file else "")
            _write_story(table, ascii_only)
        else:
            outcome = describe_outcome(table.outcome or {})
            write(f"{where}: {table.setup.game.name}, {len(table.moves)} moves, {outcome}\n")
    if wrong:
        raise InputError(f"found {plural(wrong, 'error')}, and {plural(count, 'good record')}.")
    if form is Form.TABLE:
        write(f"{count:,} checked: every move is legal.\n")


def _refereed(
    paths: Sequence[Path], on_error: Callable[[InputError], None] | None
) -> Iterator[tuple[Path, int, Table]]:
    for path in paths:
        try:
            yield from ((path, line, table) for line, table in referee(path, on_error=on_error))
        except InputError as error:  # with `on_error`, that of a file which is missing or empty
            if on_error is None:
                raise
            on_error(error)


def _write_story(table: Table, ascii_only: bool) -> None:
    story, width = table.narrate(symbols=can_show_symbols(sys.stdout) and not ascii_only), terminal_width()
    write("\n".join(wrapped(line, width) for line in story.split("\n")) + "\n\n")


def _write_record(table: Table, form: Form, place: Cells, is_first: bool) -> None:
    if form is Form.JSON:
        write(json.dumps(table.record()) + "\n")
        return
    outcome = table.outcome or {}
    row: Cells = {**place, **setup_cells(table.setup), "moves": len(table.moves), "end": str(outcome["end"])}
    for name in ("wins", *(name for game in all_games() for name in game.scores)):  # one file may have several games
        row[name] = " ".join(map(str, outcome.get(name, [])))
    if form is Form.CSV:
        write(exports.as_csv([with_rules_label(row)], header=is_first))
        return
    if is_first:
        write(f"{markdown_row(list(row))}\n{markdown_row(['---'] * len(row))}\n")
    write(markdown_row(list(map(str, row.values()))) + "\n")
