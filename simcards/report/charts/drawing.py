"""Draws each kind of plot."""

from matplotlib.figure import Figure

from simcards.report.charts.bars import draw_bars, draw_columns
from simcards.report.charts.canvas import NARROW, WIDE, Canvas, fitted
from simcards.report.charts.dots import draw_dots
from simcards.report.charts.heat_map import draw_heat_map
from simcards.report.charts.lines import draw_lines
from simcards.report.charts.themes import THEMES, styled
from simcards.report.findings import Findings
from simcards.report.look import Look
from simcards.report.plots import Bars, Chart, Columns, Dots, HeatMap, Lines
from simcards.text import plural

_FEW_PIXELS = 800
_Y_LABEL_INCHES = 2.6


def draw(chart: Chart, findings: Findings, look: Look) -> Figure:
    """Returns a chart's figure, with its captions."""
    chart = look.applied(chart, findings)
    is_narrow = look.size is not None and (look.size[0] < _FEW_PIXELS or look.size[0] < look.size[1])
    title, subtitle, x_label, y_label = look.captions
    canvas = Canvas(
        chart.title if title is None else title,
        subtitle_of(chart) if subtitle is None else subtitle,
        f"{footer_of(chart, findings)} simcards",
        THEMES[look.theme],
        NARROW if is_narrow else WIDE,
        look.size,
    )
    figure = _draw(chart, canvas)
    with styled(canvas.theme):
        if x_label is not None:
            labelled = next((axes for axes in figure.axes if axes.get_xlabel()), figure.axes[-1])
            labelled.set_xlabel(fitted(x_label, canvas.width - 1.3))
        if y_label is not None:
            figure.axes[0].set_ylabel(fitted(y_label, _Y_LABEL_INCHES))
    return figure


def draw_bare(chart: Chart) -> Figure:
    """Returns a chart's figure without captions, for a page that has them as text."""
    return _draw(chart, Canvas("", "", "", THEMES["light"], NARROW))


def subtitle_of(chart: Chart) -> str:
    """Returns a chart's subtitle, which for a heat map also explains its colours."""
    if not isinstance(plot := chart.plot, HeatMap):
        return chart.subtitle
    key = f"Blue is better than the par of {plot.par:.1f}%, and orange worse. " if plot.sense else ""
    reach = max(tile.measure.reach for tile in plot.tiles)
    return f"{chart.subtitle} {key}Every 95% interval is within ±{reach:.2g}."


def footer_of(chart: Chart, findings: Findings) -> str:
    """Returns the line under a chart, which says what was played."""
    games = chart.basis.games or plural(findings.games, "game")
    if findings.partial:
        games += " (partial run)"
    return f"{chart.basis.flag_note} {chart.basis.setting}. {games}. Seed {findings.seed}.".lstrip()


def _draw(chart: Chart, canvas: Canvas) -> Figure:
    with styled(canvas.theme):
        match chart.plot:
            case Bars():
                figure = draw_bars(chart.plot, canvas)
            case Columns():
                figure = draw_columns(chart.plot, canvas)
            case Dots():
                figure = draw_dots(chart.plot, canvas)
            case HeatMap():
                figure = draw_heat_map(chart.plot, canvas)
            case Lines():
                figure = draw_lines(chart.plot, canvas)
        for axes in figure.axes:  # ticks are made only when it is saved, under whatever style holds then
            axes.tick_params(color=canvas.theme.grey, labelcolor=canvas.theme.ink, labelsize=10.5)
            axes.tick_params(grid_color=canvas.theme.faint)
    return figure
