"""Runs a policy file so that it gets the modules beside it, and nothing else does.

The file and its neighbours import through a function of their own, which keeps the neighbours in a package with a
name of its own. Each run of the file makes another, so an edit is seen the next time.
"""

import builtins
import contextlib
import functools
import importlib
import itertools
import linecache
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import cloudpickle

from simcards.core.policy import Policy
from simcards.jit.snapshot import digest
from simcards.text import read_source

NEIGHBOURS = "_policy_folder_"  # begins the name of each such package

_running = threading.RLock()
_numbers = itertools.count()
_staying: dict[str, str] = {}  # by file, the package that is left in sys.modules for it
_replaced_streams: list[object] = []  # collected, one would close the stream that it wraps


class Loaded(NamedTuple):
    """What one run of a policy file has made."""

    module: ModuleType
    neighbours: list[ModuleType]  # those that it imported
    source: str  # a digest of them all


def run_file(path: Path, source: str, is_copy: bool) -> Loaded:
    """Runs a policy file. Unless it is a further copy, it takes the place of the last run of that file."""
    neighbours = _Neighbours(path.absolute().parent, path.resolve().parent)  # two, if the file is a link
    module, file = ModuleType(f"{neighbours.package}.__policies__"), str(path.absolute())
    with _running, _leaving_no_trace(), neighbours.importable():
        sys.modules[module.__name__] = module
        neighbours.run(module, file, source)
        if any(isinstance(each, Policy) and not each.compiled for each in vars(module).values()):
            neighbours.keep_in_modules(neighbours.package if is_copy else file)
    return Loaded(module, neighbours.ran[1:], digest(neighbours.sources))


def builtins_beside(path: Path) -> dict[str, object]:
    """Returns the builtins with which code that came from this file imports the modules beside it."""
    neighbours = _Neighbours(path.absolute().parent, path.resolve().parent)
    with _running, neighbours.importable():
        neighbours.keep_in_modules(neighbours.package)
    return neighbours.builtins


@contextlib.contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """Undoes a file's changes to the working folder, the path and the streams, which other files in a worker share."""
    folder, streams = Path.cwd(), (sys.stdout, sys.stderr)
    path, entries, known = sys.path, list(sys.path), set(sys.modules)
    writes_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        if added := [Path(entry).resolve() for entry in sys.path if entry not in entries]:
            _forget_modules(set(sys.modules) - known, added)
        sys.path, path[:] = path, entries
        _replaced_streams.extend(each for each in (sys.stdout, sys.stderr) if each not in streams)
        sys.stdout, sys.stderr = streams
        sys.dont_write_bytecode = writes_no_bytecode
        os.chdir(folder)


def _forget_modules(names: set[str], folders: Sequence[Path]) -> None:
    """Forgets those of these modules that lie in these folders, so that the next file imports its own."""
    for name in names:
        top = name.partition(".")[0]
        if top != "simcards" and any((each / top).is_dir() or (each / f"{top}.py").is_file() for each in folders):
            del sys.modules[name]


class _Neighbours(MetaPathFinder, Loader):
    """The importer of the modules beside one policy file, for one run of it."""

    def __init__(self, *folders: Path) -> None:
        self.package = f"{NEIGHBOURS}{next(_numbers)}"
        self.sources: list[str] = []
        self.ran: list[ModuleType] = []
        self._own: dict[str, ModuleType] = {}  # what it has in sys.modules while it is importable
        self._imported_in_play: dict[tuple[str, ...], ModuleType] = {}
        self._folders = list(dict.fromkeys(map(str, folders)))
        self._thread, self._path = threading.current_thread(), list(sys.path)
        self._aliases: set[str] = set()
        self._is_importable = False
        self.builtins = vars(builtins) | {"__import__": self._import, "print": _print}

    def run(self, module: ModuleType, file: str, source: str) -> None:
        self.sources.append(source)
        self.ran.append(module)
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        vars(module).update(__file__=file, __builtins__=self.builtins)
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Turns into None, since a pickled neighbour needs no loader."""
        return type(None), ()

    def keep_in_modules(self, file: str) -> None:
        """Leaves the package in sys.modules, where dataclasses and pickle look it up as a policy plays."""
        earlier, _staying[file] = _staying.get(file), self.package
        for name in [name for name in sys.modules if name.partition(".")[0] == earlier]:
            del sys.modules[name]
        cloudpickle.register_pickle_by_value(sys.modules[self.package])

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Lets this thread import the neighbours meanwhile, also by their plain names."""
        root = ModuleSpec(self.package, None, is_package=True)
        root.submodule_search_locations = self._folders
        # `importlib.import_module` and pickle go by plain names, which the caller's own modules may have taken.
        hidden = {name: each for name, each in sys.modules.copy().items() if self._may_alias(name)}
        sys.modules.setdefault(self.package, module_from_spec(root))
        for name in hidden:
            del sys.modules[name]
        sys.modules.update(self._own)
        sys.meta_path.insert(0, self)
        self._thread, self._is_importable = threading.current_thread(), True
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._is_importable, is_leaving = False, self.package not in _staying.values()
            for name in list(sys.modules):
                if name in self._aliases or (is_leaving and name.partition(".")[0] == self.package):
                    self._own[name] = sys.modules.pop(name)
            sys.modules.update(hidden)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if not self._is_importable and (level or top in self._listed):  # an uncompiled policy, as it plays
            key = (name, str(level), str((globals or {}).get("__name__")), *(fromlist or ()))
            if key not in self._imported_in_play:
                with _running, self.importable():
                    self._imported_in_play[key] = self._import(name, globals, locals, fromlist, level)
            return self._imported_in_play[key]
        if level or not self._has(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        if fromlist == [] and self._may_alias(name):  # from C, as by pickle, which then looks the plain name up
            return importlib.import_module(name)
        module = builtins.__import__(f"{self.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.package}.{top}"]

    @functools.cached_property
    def _listed(self) -> set[str]:
        files = (each for folder in self._folders for each in Path(folder).glob("*"))
        return {file.name.partition(".")[0] for file in files} - {"simcards"}

    def _has(self, top: str) -> bool:
        """Returns whether importing this name should give a neighbour."""
        spec = _find(top, self._folders) if top in self._listed else None
        if spec is None or self._is_overruled(top):
            return False
        if spec.origin and top in sys.stdlib_module_names and _makes_a_policy(spec.origin):
            return False  # a classmate's random.py
        # A folder without an __init__.py may be anything, such as the checkout of a library of that name.
        return spec.loader is not None or not self._is_library(top)

    def _is_overruled(self, top: str) -> bool:
        """Returns whether the file itself has put another folder with such a module at the front of the path."""
        front = itertools.takewhile(lambda entry: entry not in self._path, sys.path)
        own = [Path(folder).resolve() for folder in self._folders]
        spec = _find(top, list(itertools.takewhile(lambda entry: Path(entry).resolve() not in own, map(str, front))))
        return spec is not None and spec.loader is not None

    def _is_library(self, top: str) -> bool:
        """Returns whether a library has this name. What lies in the working folder or by the script is none."""
        specs = (finder.find_spec(top, None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec is None or spec.origin is None:
            return _is_installed(top)
        home = Path(spec.origin).resolve().parents[1 if spec.submodule_search_locations else 0]
        return _is_installed(top) or home not in (Path.cwd(), Path(sys.argv[0]).resolve().parent)

    def _may_alias(self, name: str) -> bool:
        """Returns whether a neighbour may take this plain name in sys.modules, as it may if no library has it."""
        top = name.partition(".")[0]
        return top in self._listed and not top.startswith("__") and self._has(top) and not _is_installed(top)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.startswith(f"{self.package}."):
            spec = _find(name, path or ())
            if spec and isinstance(spec.loader, SourceFileLoader):
                spec.loader = self
            return spec
        if threading.current_thread() is self._thread and self._may_alias(name):
            return ModuleSpec(name, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Runs a module from its source, since a bytecode file can miss an edit that is made within a second."""
        name = module.__name__
        if name.startswith(f"{self.package}."):
            self.run(module, str(module.__file__), read_source(Path(str(module.__file__)), "module"))
        else:
            self._aliases.add(name)
            sys.modules[name] = importlib.import_module(f"{self.package}.{name}")


def _find(name: str, folders: Sequence[str]) -> ModuleSpec | None:
    """Returns a module's spec, from finders that have no memory of what a folder held."""
    loaders = (ExtensionFileLoader, EXTENSION_SUFFIXES), (SourceFileLoader, [".py"])
    return next(filter(None, (FileFinder(folder, *loaders).find_spec(name) for folder in folders)), None)


def _makes_a_policy(file: str) -> bool:
    return bool(re.search(rb"\.policy\b", Path(file).read_bytes()))


def _is_installed(top: str) -> bool:
    libraries = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return top in sys.stdlib_module_names or _find(top, libraries) is not None


def _print(*values: object, file: object = None, **options: object) -> None:
    """Prints to stderr by default, since standard output is for results."""
    print(*values, file=file or sys.stderr, **options)  # type: ignore[call-overload]
