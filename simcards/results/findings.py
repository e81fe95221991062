"""What a study found, as plain data. Reports are drawn from this alone, and a saved run stores it whole."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Tables = dict[str, list[Row]]

FLAGGED_STALEMATE_RATE = 0.02


@dataclass(frozen=True)
class Findings:
    study: str
    title: str
    seed: int
    games: int
    command: str
    tables: Tables  # the main one first
    claim: str = ""
    lead: str = ""
    details: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    rules: dict[str, list[str]] = field(default_factory=dict)  # in words, under a heading for each setup
    partial: bool = False

    @property
    def answer(self) -> str:
        return "\n\n".join(filter(None, [self.lead, *self.details]))


def merge(parts: list[Tables]) -> Tables:
    merged: Tables = {}
    for tables in parts:
        for name, rows in tables.items():
            merged.setdefault(name, []).extend(rows)
    return merged


def grouped(rows: list[Row], *keys: str) -> dict[Any, list[Row]]:
    """Rows by their value of one key, or their tuple of several, in order of appearance."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys), []).append(row)
    return groups


def distinct(rows: list[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows))


def is_flagged(row: Row) -> bool:
    return bool((row.get("stalemate_rate") or 0) > FLAGGED_STALEMATE_RATE)
