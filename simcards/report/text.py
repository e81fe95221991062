"""Findings as plain text and as Markdown."""

import re
import textwrap
from collections.abc import Sequence

from simcards.results.blocks import FLAG, FLAG_NOTE, Caution, Command, Heading, Paragraph, Sheet
from simcards.results.charts import Chart
from simcards.results.findings import Findings
from simcards.text import one_line, printable

_WIDTH = 110


def as_text(findings: Findings) -> str:
    blocks = [findings.title]
    for block in findings.outline:
        match block:
            case Sheet():
                blocks.append(_text_sheet(block))
            case Heading(text):
                blocks.append(f"{text}\n{'=' * len(text)}")
            case Command(text):
                blocks.append(textwrap.indent(text, "  "))
            case Caution(text):
                blocks.append(f"WARNING: {text}")
            case Paragraph(text):
                blocks.append(textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False))
    return printable("\n\n".join(blocks)) + "\n"


def _text_sheet(sheet: Sheet) -> str:
    columns = []
    for heading, is_number, *cells in zip(sheet.headings, sheet.is_number, *sheet.cells, strict=True):
        heading, cells = one_line(heading), list(map(one_line, cells))
        if is_number and any(cell.endswith(FLAG) for cell in cells):  # digits stay in line
            cells = [cell if cell.endswith(FLAG) else f"{cell} " for cell in cells]
        width = max(map(len, [heading, *cells]))
        align = str.rjust if is_number else str.ljust
        columns.append([align(cell, width) for cell in (heading, "-" * width, *cells)])
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    return "\n".join(filter(None, [sheet.title, *lines, FLAG_NOTE if sheet.is_flagged else ""]))


def as_markdown(findings: Findings, with_charts: bool = False) -> str:
    """`with_charts` links to the PNG files of the same folder."""
    blocks = [f"# {escaped(findings.title)}", f"> The claim: {escaped(findings.claim)}" if findings.claim else ""]
    for block in (*findings.outline, Command(findings.command)):
        match block:
            case Sheet():
                blocks += [escaped(block.title), _markdown_sheet(block), escaped(FLAG_NOTE if block.is_flagged else "")]
            case Heading(text):
                blocks.append(f"## {escaped(text)}")
            case Command(text):
                blocks.append(textwrap.indent(text, "    "))
            case Caution(text):
                blocks += ["**Warning**", textwrap.indent(text, "    ")]
            case Paragraph(text, style):
                blocks.append(f"**{escaped(text)}**" if style == "lead" else escaped(text))
            case Chart() if with_charts:
                blocks.append(f"![{escaped(block.title)}]({block.name}.png)")
    return printable("\n\n".join(filter(None, blocks))) + "\n"


def escaped(text: str) -> str:
    """An underscore inside a word is plain already."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"


def _markdown_sheet(sheet: Sheet) -> str:
    rule = ["---:" if is_number else "---" for is_number in sheet.is_number]
    return "\n".join(map(markdown_row, [sheet.headings, rule, *sheet.cells]))
