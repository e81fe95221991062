"""Records from a file or a list, each played through on a table."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from simcards.errors import InputError, brief
from simcards.table.playthrough import Playthrough
from simcards.table.record_files import TOO_DEEP, records_in
from simcards.text import plural

Records = str | os.PathLike[str] | Mapping[str, object] | Iterable[Mapping[str, object]]


def referee(
    records: Records, whole: bool = True, on_error: Callable[[InputError], None] | None = None
) -> Iterator[tuple[int, Playthrough]]:
    """Yields each record played through, with its line in the file or its place in the list.

    `whole` refuses unfinished ones. With `on_error`, a wrong record's error goes there, and the rest are still read.
    """
    match: list[Playthrough] = []  # the first and the latest deal of the match at hand
    for line, where, record in _numbered(records, on_error is not None):
        try:
            table, match = _played(record, where, whole, match)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            match = []
        else:
            yield line, table


def is_file(records: Records) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(records, str | os.PathLike)


def _numbered(records: Records, keep_going: bool) -> Iterator[tuple[int, str, object]]:
    """Yields each record after its number and the words by which an error names it."""
    if is_file(records):
        return ((line, f"{records}, line {line}", record) for line, record in records_in(Path(records), keep_going))
    if not isinstance(records, Iterable):
        raise InputError(f"records are a file's path or a list of records, not {brief(records)}.")
    listed: Iterable[object] = [records] if isinstance(records, Mapping) else records
    return ((place, f"record {place}", record) for place, record in enumerate(listed, 1))


def _played(record: object, where: str, whole: bool, match: list[Playthrough]) -> tuple[Playthrough, list[Playthrough]]:
    """Returns a record played through, and the first and the latest deal of its match."""
    if isinstance(record, InputError):
        raise record
    try:
        table = Playthrough.from_record(record)  # type: ignore[arg-type]
        if whole and not table.over:
            made = plural(len(table.moves), "move")
            raise InputError(f"the moves stop before the end: after {made}, seat {table.seat} is to play.")
        is_continued = bool(match) and _continues(table, match)
        table = _placed_in_its_match(table, match[-1] if is_continued else None)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:  # a value that the parser could only just read is too deep to quote
        raise InputError(f"{where}: {TOO_DEEP}") from None
    return table, [match[0], table] if is_continued else [table]


def _continues(table: Playthrough, match: list[Playthrough]) -> bool:
    """Returns whether a deal is the next of that match. If it has the first or the last deck, the match repeats."""
    deal, last = table.deal, match[-1]
    return (
        deal.number is not None
        and None not in (deal.match_score, last.deal.match_score)
        and all(getattr(deal, key) == getattr(last.deal, key) for key in ("setup", "seed", "number", "policies"))
        and all(deal.deck != each.deal.deck for each in match)
        and last.over
        and not last.settled()[1]  # the match is not over
    )


def _placed_in_its_match(table: Playthrough, previous: Playthrough | None) -> Playthrough:
    """Returns the deal with its place in its match, which only the records before it tell."""
    deal, matches = table.deal, table.setup.game.matches
    if deal.match_score is None or matches is None:
        return table
    played = None if any(deal.match_score) else 0
    if previous:
        due = matches.match_score(previous.settled()[0])
        if due != deal.match_score:
            stated = list(deal.match_score)
            raise InputError(f"match_score is wrong: the deal before it leaves {list(due or ())}, not {stated}.")
        if matches.is_opener_fixed(table.state) and (opener := previous.settled()[0].opener) != deal.opener:
            raise InputError(f"the opener is wrong: after the deal before it, seat {opener} opens, not {deal.opener}.")
        played = None if previous.deal.deals_played is None else previous.deal.deals_played + 1
    return Playthrough.of_deal(replace(deal, deals_played=played), table.moves)
