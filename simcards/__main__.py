import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from simcards.cli import main


class _PackagesHere:
    """Finds the working folder's packages, after everything else. Its loose modules are some policy's neighbours."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(Path.cwd())]) if path is None and Path(name).is_dir() else None


if __name__ == "__main__":
    # `python -m` puts the working folder on the path, where its modules could stand in for a policy's or a library's.
    if not sys.flags.safe_path and Path(sys.path[0]) == Path.cwd() and Path.cwd() != Path(__file__).parent.parent:
        del sys.path[0]
        sys.meta_path.append(_PackagesHere())
    main()
