"""Printing games as they are replayed or refereed, one at a time."""

import contextlib
import json
import sys
from collections.abc import Iterator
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
from simcards.text import can_show_symbols, plural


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


def print_refereed(path: Path, form: Form, moves: bool, ascii_only: bool, keep_going: bool) -> None:
    count = wrong = 0

    def report(error: InputError) -> None:
        nonlocal wrong
        wrong += 1
        say(f"error: {error}")

    for count, (line, table) in enumerate(referee(path, on_error=report if keep_going else None), 1):
        if form is not Form.TABLE:
            _write_record(table, form, {"line": line}, is_first=count == 1)
        elif moves:
            _write_story(table, ascii_only)
        else:
            outcome = describe_outcome(table.outcome or {})
            write(f"line {line}: {table.setup.game.name}, {len(table.moves)} moves, {outcome}\n")
    if wrong:
        raise InputError(f"found {plural(wrong, 'error')}, and {plural(count, 'good record')}.")
    if form is Form.TABLE:
        write(f"{count:,} checked: every move is legal.\n")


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
