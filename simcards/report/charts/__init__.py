"""Which charts a result has. matplotlib is imported only when one is drawn."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from simcards.results.findings import Findings, Row, grouped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By table: the module and function that draw it. Those of the second kind draw one table size at a time.
_WHOLE_TABLES = {
    "seats": "rates.seats",
    "standings": "rates.standings",
    "mixed_standings": "rates.mixed_standings",
    "curve": "curves.win_rates",
    "effects": "effects.comparison",
    "endings": "rates.endings",
    "dealt_maija": "rates.dealt_maija",
    "length": "distributions.length",
    "progress": "curves.tuning",
    "moves": "curves.review",
}
_BY_TABLE_SIZE = {
    "matchups": "grids.matchups",
    "neighbours": "grids.neighbours",
    "partners": "grids.partners",
    "finishing": "grids.finishing",
    "points": "distributions.points",
    "stakes": "distributions.stakes",
}
_SECTIONS = {"sweep": "curves.section", "endings": "rates.section_endings"}


def catalogue(findings: Findings) -> "dict[str, Callable[[], Figure]]":
    return {name: functools.partial(_draw, drawer, findings, *data) for name, drawer, *data in _charts(findings)}


def section_of(findings: Findings, chart: str) -> str:
    """The title of the question's section that a chart belongs under; empty for one that goes under the lead."""
    return next((section["section"] for name, section in _section_charts(findings) if name == chart), "")


def _draw(drawer: str, *arguments: Any) -> "Figure":
    module, function = drawer.split(".")
    canvas = importlib.import_module(f"{__name__}.canvas")
    with canvas.styled():
        figure: Figure = getattr(importlib.import_module(f"{__name__}.{module}"), function)(*arguments)
    return figure


def _charts(findings: Findings) -> Iterator[tuple[Any, ...]]:
    tables = {name: rows for name, rows in findings.tables.items() if rows}
    if "sections" in tables:
        if headline := _pooled_headline(findings):
            yield "effects", "effects.headline", headline
        for name, section in _section_charts(findings):
            yield name, _SECTIONS.get(section["kind"], "effects.section"), _rows_of(findings, [section]), section
        return
    for name in sorted(tables, key=lambda name: name != "progress"):
        if name == "effects" and "curve" in tables:
            yield name, "curves.effects", tables[name]
        elif name in _WHOLE_TABLES:
            yield name, _WHOLE_TABLES[name], tables[name]
        elif name in _BY_TABLE_SIZE:
            sizes = grouped(tables[name], "players")
            yield from (
                (name if len(sizes) == 1 else f"{name}-{size}p", _BY_TABLE_SIZE[name], own)
                for size, own in sizes.items()
            )
    if findings.study == "compare" and tables:
        yield "win_rates", "rates.compared", tables["effects"]
    if "standings" in tables:
        yield "ratings", "rates.ratings", tables["standings"]


def _rows_of(findings: Findings, sections: list[Row]) -> list[Row]:
    return [
        row
        for section in sections
        for row in findings.tables["endings" if section["kind"] == "endings" else "effects"]
        if row["section"] == section["section"]
    ]


def _pooled_sections(findings: Findings) -> list[Row]:
    """Headline sections that measure the same thing share the main chart."""
    sections = [each for each in findings.tables.get("sections", []) if each["headline"]]
    alike = len(grouped(sections, "kind", "subject", "game")) == 1
    return (
        sections if alike and len(sections) > 1 and sections[0]["kind"] == "compare" and sections[0]["subject"] else []
    )


def _pooled_headline(findings: Findings) -> list[Row]:
    return _rows_of(findings, _pooled_sections(findings))


def _section_charts(findings: Findings) -> Iterator[tuple[str, Row]]:
    pooled = _pooled_sections(findings)
    for number, section in enumerate(findings.tables.get("sections", []), 1):
        if section not in pooled:
            slug = re.sub(r"[^a-z0-9]+", "-", section["section"].lower())[:40].strip("-")
            yield f"{number}-{slug or 'section'}", section
