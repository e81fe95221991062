"""Runs the command line as `python -m simcards`."""

import sys
from pathlib import Path

from simcards.cli import main
from simcards.jit.origins import PackagesHere

if __name__ == "__main__":
    # `python -m` puts the working folder on the path, where its modules could stand in for a policy's or a library's.
    if not sys.flags.safe_path and Path(sys.path[0]) == Path.cwd() and Path.cwd() != Path(__file__).parent.parent:
        del sys.path[0]
        sys.meta_path.append(PackagesHere())
    main()
