"""Records from a file or a list, each played through on a table."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from simcards.errors import InputError, brief
from simcards.table.record_files import records_in
from simcards.table.table import Table
from simcards.text import plural

Records = str | os.PathLike[str] | Mapping[str, object] | Iterable[Mapping[str, object]]


def referee(records: Records, whole: bool = True) -> Iterator[tuple[int, Table]]:
    """Each record's table, with its line in the file or its place in the list. `whole` refuses unfinished ones."""
    previous: Table | None = None
    for line, where, record in _numbered(records):
        try:
            table = Table.from_record(record)  # type: ignore[arg-type]
            if whole and not table.over:
                made = plural(len(table.moves), "move")
                raise InputError(f"the moves stop before the end: after {made}, seat {table.seat} is to play.")
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        previous = _placed_in_its_match(table, previous)
        yield line, previous


def is_file(records: Records) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(records, str | os.PathLike)


def _numbered(records: Records) -> Iterator[tuple[int, str, object]]:
    if is_file(records):
        return ((line, f"{records}, line {line}", record) for line, record in records_in(Path(records)))
    if not isinstance(records, Iterable):
        raise InputError(f"records are a file's path or a list of records, not {brief(records)}.")
    listed: Iterable[object] = [records] if isinstance(records, Mapping) else records
    return ((place, f"record {place}", record) for place, record in enumerate(listed, 1))


def _placed_in_its_match(table: Table, previous: Table | None) -> Table:
    """A record doesn't say how many deals of its match came before it, but the records before it do."""
    deal = table.deal
    if deal.match_score is None:
        return table
    played = None if any(deal.match_score) else 0
    if previous and previous.over and previous.deal.deals_played is not None:
        before = previous.deal
        is_same_match = (before.setup, before.seed, before.number) == (deal.setup, deal.seed, deal.number)
        if is_same_match and not previous.settled()[1]:
            played = previous.deal.deals_played + 1
    return Table.of_deal(replace(deal, deals_played=played), table.moves)
