"""Printing games as they are replayed or refereed, one at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from simcards.cli.options import Form
from simcards.cli.terminal import policies_printing_to_stderr, shows_symbols, write
from simcards.report import exports
from simcards.report.text import markdown_row, printable
from simcards.runner.transcripts import FailedMove
from simcards.table import narration
from simcards.table.record_files import referee_file
from simcards.table.records import Deal, result_of


def print_replays(games: Iterator[list[tuple[Deal, Any]]], form: Form, ascii_only: bool) -> None:
    symbols, printed = shows_symbols() and not ascii_only, 0

    def next_game() -> list[tuple[Deal, Any]]:
        with policies_printing_to_stderr():
            return next(games, [])

    try:
        while deals := next_game():
            is_match = "match_score" in deals[0][0].notes
            for index, (deal, final) in enumerate(deals):
                if form is Form.TABLE:
                    _write_story(narration.narrate(deal, symbols, index if is_match else None))
                else:
                    _write_record(deal, final, form, {"number": deal.notes["number"]}, is_first=not printed)
                printed += 1
            if is_match and form is Form.TABLE:
                _write_story([narration.tell_match_end(*deals[-1])])
    except FailedMove as failure:
        if form is Form.TABLE:
            _write_story(narration.narrate(failure.deal, symbols))
        raise


def print_refereed(path: Path, form: Form, moves: bool, ascii_only: bool) -> None:
    count = 0
    for count, (line, deal, final) in enumerate(referee_file(path), 1):
        if form is not Form.TABLE:
            _write_record(deal, final, form, {"line": line}, is_first=count == 1)
        elif moves:
            _write_story(narration.narrate(deal, shows_symbols() and not ascii_only))
        else:
            result = narration.describe_result(result_of(deal.setup, final))
            write(f"line {line}: {deal.setup.game.name}, {len(deal.moves)} moves, {result}\n")
    if form is Form.TABLE:
        write(f"{count:,} checked: every move is legal.\n")


def _write_story(lines: Iterable[str]) -> None:
    write(printable("\n".join(lines)) + "\n\n")


def _write_record(deal: Deal, final: Any, form: Form, place: dict[str, int], is_first: bool) -> None:
    if form is Form.JSON:
        write(json.dumps(deal.to_record(final)) + "\n")
        return
    result = result_of(deal.setup, final)
    by_seat = {key: " ".join(map(str, result.get(key, []))) for key in ("wins", "points", "stakes")}
    row = {**place, **deal.setup.columns, "moves": len(deal.moves), "end": result["end"], **by_seat}
    if form is Form.CSV:
        write(exports.as_csv([row], header=is_first))
    else:
        lines = [list(row), ["---"] * len(row)] * is_first + [list(map(str, row.values()))]
        write("".join(markdown_row(cells) + "\n" for cells in lines))
