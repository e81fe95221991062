"""Draws charts. Importing this package imports matplotlib, which takes a while."""

from simcards.report.backend import import_matplotlib

import_matplotlib()
