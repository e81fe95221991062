"""Findings as JSON and CSV, for programs. Rates stay fractions."""

import csv
import enum
import io
import json
from collections.abc import Sequence

from simcards.report.findings import Findings
from simcards.report.rows import Cells
from simcards.text import one_line

JSON_FORMAT = 1
_FORMULA_STARTS = ("=", "+", "-", "@")


class Format(enum.StrEnum):
    """The ways in which a result can be printed."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def as_json(findings: Findings) -> str:
    """Returns the one line that `--format json` prints."""
    run = {"format": JSON_FORMAT, "study": findings.study, "seed": findings.seed, "games": findings.games}
    words = {
        "partial": findings.partial,
        "warnings": findings.warnings,
        "lead": findings.lead,
        "answer": findings.answer,
        "method": findings.method,
        "command": findings.command,
    }
    return json.dumps({**run, **words, "tables": findings.tables.cells()}, allow_nan=False) + "\n"


def as_csv(rows: Sequence[Cells], header: bool = True) -> str:
    """Returns the rows as CSV, with every column that any of them has."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}), lineterminator="\n")
    if header and rows:
        writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Returns a cell that a spreadsheet neither runs as a formula nor takes for two rows."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
