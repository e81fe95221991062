"""One self-contained HTML page for a run."""

import base64
from collections.abc import Mapping
from pathlib import Path

import jinja2

from simcards.results.blocks import FLAG_NOTE
from simcards.results.findings import Findings
from simcards.text import printable
from simcards.version import __version__


def as_page(findings: Findings, svgs: Mapping[str, bytes]) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8"))
    images = {name: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" for name, svg in svgs.items()}
    blocks = [(type(block).__name__, block) for block in findings.outline]
    page = template.render(findings=findings, blocks=blocks, images=images, flag_note=FLAG_NOTE, version=__version__)
    return printable(page)
