"""Draws each kind of plot."""

from matplotlib.figure import Figure

from simcards.report.charts.bars import draw_bars, draw_columns
from simcards.report.charts.canvas import Captions, styled
from simcards.report.charts.dots import draw_dots
from simcards.report.charts.heat_map import draw_heat_map
from simcards.report.charts.lines import draw_lines
from simcards.results.blocks import FLAG_NOTE
from simcards.results.charts import Bars, Chart, Columns, Dots, HeatMap, Lines
from simcards.results.findings import Findings


def draw(chart: Chart, findings: Findings) -> Figure:
    games = chart.basis.games or f"{findings.games:,} games"
    if findings.partial:
        games += " (partial run)"
    footer = f"{chart.basis.setting}. {games}. Seed {findings.seed}. simcards"
    captions = Captions(chart.title, chart.subtitle, f"{FLAG_NOTE} {footer}" if chart.basis.is_flagged else footer)
    with styled():
        match chart.plot:
            case Bars():
                return draw_bars(chart.plot, captions)
            case Columns():
                return draw_columns(chart.plot, captions)
            case Dots():
                return draw_dots(chart.plot, captions)
            case HeatMap():
                return draw_heat_map(chart.plot, captions)
            case Lines():
                return draw_lines(chart.plot, captions)
