"""One self-contained HTML page for a run, and a shorter piece for a notebook."""

import base64
import functools
from collections.abc import Sequence
from pathlib import Path

import jinja2

from simcards.report.blocks import Block, TextTable, Viewer
from simcards.report.charts.canvas import render
from simcards.report.charts.drawing import draw_bare, footer_of, subtitle_of
from simcards.report.findings import Findings
from simcards.report.look import Look
from simcards.report.plots import Chart
from simcards.text import printable
from simcards.version import __version__

_PIXELS_AN_INCH = 72  # the least at which a chart's text can be read


def as_page(findings: Findings, look: Look) -> str:
    """Returns the whole report as HTML that needs no other file."""
    has_viewer = any(isinstance(block, Viewer) for block in findings.outline)  # which has a graph of its own
    blocks = [block for block in findings.outline if not (has_viewer and isinstance(block, Chart))]
    return _filled(findings, blocks, look, is_whole=True)


def as_fragment(findings: Findings, look: Look) -> str:
    """Returns the report as far as its fold, or else its first table, as HTML for a notebook's cell."""
    blocks = findings.outline
    end = next((index + 1 for index, block in enumerate(blocks) if isinstance(block, TextTable)), None)
    return _filled(findings, findings.in_short or blocks[:end], look, is_whole=False)


def _filled(findings: Findings, blocks: Sequence[Block], look: Look, is_whole: bool) -> str:
    shown = [
        (type(block).__name__, _figure(look.applied(block, findings), findings) if isinstance(block, Chart) else block)
        for block in blocks
    ]
    page = _template().render(
        findings=findings, blocks=shown, is_whole=is_whole, is_folded=bool(findings.in_short), version=__version__
    )
    return printable(page)


def _figure(chart: Chart, findings: Findings) -> dict[str, object]:
    figure = draw_bare(chart)
    return {
        "title": chart.title,
        "subtitle": subtitle_of(chart),
        "footer": footer_of(chart, findings),
        "image": f"data:image/svg+xml;base64,{base64.b64encode(render(figure, 'svg')[0]).decode()}",
        "least_width": round(figure.get_figwidth() * _PIXELS_AN_INCH),
    }


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html.jinja")
