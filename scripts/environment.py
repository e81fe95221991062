"""Makes the project's virtual environment, with nothing but Python's own library."""

import contextlib
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)


def prepared_python(extras: str = "") -> Path:
    """Returns the environment's interpreter. It installs packages on first use, and when pyproject.toml changes."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"simcards needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    python = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = FOLDER / f"installed-{extras or 'base'}"
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Installing into {FOLDER}. This takes a minute or two, once.", file=sys.stderr)
    try:
        if not (python.exists() and any(FOLDER.glob("installed-*"))):
            venv.create(FOLDER, with_pip=True, clear=True, symlinks=os.name != "nt")
        target = f"{ROOT}[{extras}]" if extras else str(ROOT)
        install = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target]
        subprocess.run(install, check=True, stdout=sys.stderr)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The installation failed: {error}")
    stamp.write_text(wanted)
    return python


def hand_over(python: Path, *arguments: str) -> None:
    """Becomes that process where the system allows, so that Ctrl-C and the exit code are its own."""
    if os.name == "nt":
        child = subprocess.Popen([python, *arguments])
        while True:
            with contextlib.suppress(KeyboardInterrupt):  # the child gets Ctrl-C too, and has results to save
                sys.exit(child.wait())
    os.execv(python, [str(python), *arguments])
