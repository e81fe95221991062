"""Colours. Blue is good and orange is bad in every chart, so no series has either."""

import contextlib
import threading
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib.style

from simcards.report.plots import Sense

_MARKERS = "osD^vPXh"

_styling = threading.RLock()


class Theme(NamedTuple):
    """A chart's colours. Colour-blind readers can tell good from bad, and series have markers of their own too."""

    paper: str
    ink: str
    grey: str
    faint: str
    good: str
    bad: str
    neither: str
    series: tuple[str, ...]

    def colour(self, series: int) -> str:
        return self.series[series % len(self.series)]

    def for_sense(self, sense: float) -> str:
        return self.neither if sense == Sense.NEITHER else self.good if sense > 0 else self.bad


THEMES = {
    "light": Theme(
        "#ffffff", "#1c1c1c", "#5f5f5f", "#e4e4e4", "#0072B2", "#D55E00", "#8a8a8a",
        ("#6A3D9A", "#009E73", "#B59A00", "#CC79A7", "#333333", "#8C6D4F", "#8FA3A0"),
    ),
    "dark": Theme(
        "#16181d", "#ececec", "#b0b0b0", "#34373e", "#56B4E9", "#FF8A3D", "#9a9a9a",
        ("#B79CE8", "#3CCFA0", "#F0E442", "#F09BC9", "#ececec", "#C4A484", "#7F9490"),
    ),
}  # fmt: skip


def marker(series: int) -> str:
    return _MARKERS[series % len(_MARKERS)]


@contextlib.contextmanager
def styled(theme: Theme = THEMES["light"]) -> Iterator[None]:
    """Applies a theme to matplotlib for a block. Its settings are global, so threads take turns."""
    style = {
        "font.size": 10.5,
        "text.color": theme.ink,
        "figure.facecolor": theme.paper,
        "axes.facecolor": theme.paper,
        "axes.edgecolor": theme.grey,
        "axes.labelcolor": theme.ink,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "simcards",
    }
    with _styling, matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
