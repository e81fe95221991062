"""Whose code a module, class or function is."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

# numba has its own versions of what it compiles from these, so their names say all that there is to know.
_NUMERICAL = {"llvmlite", "numba", "numpy", "scipy"}
_PYTHONS_FOLDER = Path(os.__file__).parent


def package_of(value: object) -> str:
    """Returns the name of the top-level package that a module, class or function comes from."""
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(module or type(value).__module__).partition(".")[0]


def is_ours(value: object) -> bool:
    """Returns whether simcards itself defines it."""
    return package_of(value) == "simcards"


def is_standard(value: object) -> bool:
    """Returns whether it is a module of Python or of the numerical libraries, or a function or class of one."""
    if package_of(value) not in _NUMERICAL and not _is_pythons(package_of(value)):
        return False
    if isinstance(value, ModuleType):
        return sys.modules.get(value.__name__) is value
    # A wrapper around a user's function may claim the library as its module, but the library doesn't hold it.
    home = sys.modules.get(getattr(value, "__module__", None) or package_of(value))
    return getattr(home, str(getattr(value, "__name__", "")), None) is value


def _is_pythons(package: str) -> bool:
    """Returns whether it is in the standard library. Its file counts too, as a user may name a module `trace`."""
    if package not in sys.stdlib_module_names:
        return False
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    return file.suffix != ".py" or _PYTHONS_FOLDER in file.parents[:2]


def is_overloaded(function: object) -> bool:
    """Returns whether an installed package gives numba a version of this function to use instead of its body."""
    templates = sys.modules.get("numba.core.typing.templates")
    file = getattr(sys.modules.get(package_of(function)), "__file__", None) or ""
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed and any(
        known is function for known, _ in (templates.builtin_registry.globals if templates else ())
    )


class PackagesHere:
    """The last finder, for the working folder's packages. Its loose modules are some policy's neighbours."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(Path.cwd())]) if path is None and Path(name).is_dir() else None
