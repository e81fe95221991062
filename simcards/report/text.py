"""Findings as plain text and as Markdown."""

import re
import shutil
import textwrap
from collections.abc import Sequence

from simcards.core.shell import continued
from simcards.report.blocks import Block, Caution, CommandBlock, Fold, Glossary, Heading, Paragraph, TextTable
from simcards.report.columns import table_as_text, wrapped
from simcards.report.findings import Findings
from simcards.report.plots import Chart
from simcards.text import printable

_WIDEST = 110
_NARROWEST = 20


def terminal_width() -> int:
    """Returns the number of columns that text is laid out for."""
    return min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)


def as_text(findings: Findings, in_short: bool = False) -> str:
    """Returns the report for a terminal. With `in_short`, it leaves out what a page would fold away."""
    width = terminal_width()
    blocks = (in_short and findings.in_short) or findings.outline
    texts = [wrapped(findings.title, width), *(_as_text(block, width) for block in blocks)]
    return printable("\n\n".join(filter(None, texts))) + "\n"


def _as_text(block: Block, width: int) -> str:
    match block:
        case TextTable():
            return table_as_text(block, width)
        case Heading(text):
            return f"{wrapped(text, width)}\n{'=' * min(len(text), width)}"
        case CommandBlock(text):
            return "\n".join(continued(line, width, indent="  ") for line in text.splitlines())
        case Caution(text):
            return f"WARNING: {text}"
        case Paragraph(text):  # a word longer than a line is a policy or a path, and has to be copied whole
            return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
    return ""


def as_markdown(findings: Findings, with_charts: bool = False) -> str:
    """Returns the report as Markdown. With `with_charts`, it links to the PNG files of the same folder."""
    blocks = [f"# {escaped(findings.title)}", f"> The claim: {escaped(findings.claim)}" if findings.claim else ""]
    for block in (*findings.outline, CommandBlock(findings.command)):
        match block:
            case TextTable():
                blocks += [escaped(block.title), _markdown_table(block), escaped(block.note)]
            case Heading(text):
                blocks.append(f"## {escaped(text)}")
            case Fold(text):
                blocks.append(f"<details>\n<summary>{text}</summary>")
            case CommandBlock(text):
                blocks.append(textwrap.indent(text, "    "))
            case Caution(text):
                blocks += ["**Warning**", textwrap.indent(text, "    ")]
            case Paragraph(text, style):
                blocks.append(f"**{escaped(text)}**" if style in ("lead", "advice") else escaped(text))
            case Glossary(title, meanings):
                terms = (f"- **{escaped(term)}**: {escaped(meaning)}" for term, meaning in meanings.items())
                blocks += [f"## {title}", "\n".join(terms)]
            case Chart() if with_charts:
                blocks.append(f"![{escaped(block.title)}]({block.name}.png)")
    blocks += ["</details>" for block in findings.outline if isinstance(block, Fold)]
    return printable("\n\n".join(filter(None, blocks))) + "\n"


def escaped(text: str) -> str:
    """Returns text that Markdown shows as it is. An underscore inside a word needs no escape."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"


def _markdown_table(table: TextTable) -> str:
    rule = ["---:" if is_number else "---" for is_number in table.is_number]
    return "\n".join(map(markdown_row, [table.headings, rule, *table.cells]))
