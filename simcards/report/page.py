"""One self-contained HTML page for a run."""

import base64
from collections.abc import Mapping
from pathlib import Path

import jinja2

from simcards.report.charts import section_of
from simcards.report.charts.canvas import Drawing
from simcards.report.text import outline
from simcards.results.findings import Findings
from simcards.version import __version__


def as_page(findings: Findings, drawings: Mapping[str, Drawing]) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8"))
    charts: dict[str, list[dict[str, str]]] = {}
    for name, drawing in drawings.items():
        image = {"source": f"data:image/svg+xml;base64,{base64.b64encode(drawing.svg).decode()}", "alt": drawing.title}
        charts.setdefault(section_of(findings, name), []).append(image)
    return template.render(findings=findings, outline=list(outline(findings)), charts=charts, version=__version__)
