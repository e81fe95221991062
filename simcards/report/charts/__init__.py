"""Charts, drawn with matplotlib, which this imports."""

from simcards.report.backend import import_matplotlib

import_matplotlib()
