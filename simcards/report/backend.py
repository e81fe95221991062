"""Imports matplotlib, whatever backend the environment names. Charts are drawn without one."""

import contextlib
import os
import sys
import threading

_importing = threading.Lock()


def import_matplotlib() -> None:
    """Imports matplotlib, which would refuse if a notebook's shell named a backend that isn't installed."""
    with _importing:
        backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
        try:
            import matplotlib
        finally:
            if backend is not None:
                os.environ["MPLBACKEND"] = backend
        if backend:
            with contextlib.suppress(ValueError):
                matplotlib.rcParams["backend"] = backend
