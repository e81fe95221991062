"""Findings as plain text and as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from simcards.report.charts import catalogue, section_of
from simcards.report.columns import FLAG
from simcards.report.sheets import Sheet, sheets
from simcards.results import wording
from simcards.results.findings import Findings, Row
from simcards.text import plural

PARTIAL_NOTE = "PARTIAL RESULTS: the run was interrupted. The same command finishes it."
_WIDTH = 110


def rows_with_a_setting(findings: Findings) -> list[Row]:
    tables = [findings.tables.get("matchups", []), *findings.tables.values()]  # a standing has several matchups' games
    return next((rows for rows in tables if rows and "rules" in rows[0]), [])


def provenance(findings: Findings) -> str:
    """Rules, games and seed, in a line."""
    rows = rows_with_a_setting(findings)
    games = f"{wording.games_behind(rows)}{plural(findings.games, 'game')} played in all"
    return f"{wording.setting(rows)}. {games}. Seed {findings.seed}."


def outline(findings: Findings) -> Iterator[tuple[str, Sheet | str]]:
    """What a reader sees, in order: pairs of a kind (heading, text, sheet, command or small) and its content."""
    all_sheets, details = sheets(findings), findings.details
    if findings.partial:
        yield "text", PARTIAL_NOTE
    if findings.lead:
        yield "lead", findings.lead
    sections = findings.tables.get("sections", [])
    # A question's details begin with a paragraph for each section, which goes with that section's tables.
    yield from (("text", each) for each in details[len(sections) :] if not sections)
    for section in sections:
        yield "heading", section["section"]
        yield from (("text", each) for each in (section["about"], section["finding"]) if each)
        yield from (("sheet", sheet) for sheet in all_sheets if sheet.section == section["section"])
    if sections and details[len(sections) :]:
        yield "heading", "Where the answer changes"
        yield from (("text", each) for each in details[len(sections) :])
    yield from (("sheet", sheet) for sheet in all_sheets if not sheet.section)
    for row in findings.tables.get("first_difference", [])[:1]:
        yield "text", f"The result first differed in deal {row['deal']}, for seat {row['seat']} of {row['players']}:"
        yield "command", f"{row['policy_replay']}\n{row['baseline_replay']}"
    if findings.command and rows_with_a_setting(findings):
        yield "small", " ".join([provenance(findings), *findings.method])


def as_text(findings: Findings) -> str:
    blocks = [findings.title]
    for kind, content in outline(findings):
        if isinstance(content, Sheet):
            blocks.append(_text_sheet(content))
        elif kind == "heading":
            blocks.append(f"{content}\n{'=' * len(content)}")
        elif kind == "command":
            blocks.append(textwrap.indent(content, "  "))
        else:
            blocks.append(textwrap.fill(content, _WIDTH, break_long_words=False, break_on_hyphens=False))
    return printable("\n\n".join(blocks)) + "\n"


def printable(text: str) -> str:
    """Control characters in a file's text could drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def _text_sheet(sheet: Sheet) -> str:
    # Digits stay in line down a column in which only some numbers are flagged.
    has_flags = [
        any(cell.endswith(FLAG) for cell in column) and is_number
        for column, is_number in zip(zip(*sheet.cells, strict=True), sheet.is_number, strict=True)
    ]
    body = [
        [cell + " " * (flags and not cell.endswith(FLAG)) for cell, flags in zip(row, has_flags, strict=True)]
        for row in sheet.cells
    ]
    widths = [max(map(len, column)) for column in zip(sheet.headings, *body, strict=True)]

    def line(cells: list[str]) -> str:
        aligned = zip(cells, widths, sheet.is_number, strict=True)
        return "  ".join(
            cell.rjust(width) if is_number else cell.ljust(width) for cell, width, is_number in aligned
        ).rstrip()

    lines = [sheet.title, line(sheet.headings), line(["-" * width for width in widths]), *map(line, body), *sheet.notes]
    return "\n".join(filter(None, lines))


def as_markdown(findings: Findings, with_charts: bool = False) -> str:
    """`with_charts` links to the PNG files of the same folder."""

    def charts(section: str) -> list[str]:
        names = [name for name in catalogue(findings) if section_of(findings, name) == section] if with_charts else []
        return [f"![{escaped(section or name.replace('_', ' '))}]({name}.png)" for name in names]

    blocks = [f"# {escaped(findings.title)}", f"> The claim: {escaped(findings.claim)}" if findings.claim else ""]
    for kind, content in outline(findings):
        if isinstance(content, Sheet):
            blocks += [escaped(content.title), _markdown_sheet(content), *map(escaped, content.notes)]
        elif kind == "command":
            blocks.append(textwrap.indent(content, "    "))
        elif kind == "heading":
            blocks += [f"## {escaped(content)}", *charts(content)]
        elif kind == "lead":
            blocks += [f"**{escaped(content)}**", *charts("")]
        else:
            blocks.append(escaped(content))
    return printable("\n\n".join(filter(None, [*blocks, textwrap.indent(findings.command, "    ")]))) + "\n"


def escaped(text: str) -> str:
    """An underscore inside a word is plain already."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"


def _markdown_sheet(sheet: Sheet) -> str:
    rule = ["---:" if is_number else "---" for is_number in sheet.is_number]
    return "\n".join(map(markdown_row, [sheet.headings, rule, *sheet.cells]))
