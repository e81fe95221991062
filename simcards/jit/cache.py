"""Compiled code on disk. Nothing here stops a run: what can't be read is made again, and what can't be kept isn't."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

MAX_FILES = 2_000
MAX_BYTES = 200 * 2**20
_SUFFIX = ".nbc"
_CHECKSUM_BYTES = 32


def folders() -> list[Path]:
    """Returns the cache's folders, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "simcards")]
    from numba.misc.appdirs import user_cache_dir

    return [Path(__file__).with_name("__pycache__") / "compiled", Path(user_cache_dir("simcards", appauthor=False))]


def load(name: str) -> bytes | None:
    """Returns what is stored under this name, or None if it is missing or damaged."""
    for file in (folder / f"{name}{_SUFFIX}" for folder in folders()):
        with contextlib.suppress(OSError):
            stored = file.read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(name, content):
                with contextlib.suppress(OSError):
                    file.touch()  # pruning goes by last use
                return content
    return None


def store(name: str, content: bytes = b"") -> None:
    """Keeps the content in the first folder that can be written."""
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(_SUFFIX, "draft-", folder)
            with os.fdopen(handle, "wb") as file:
                file.write(_checksum(name, content) + content)
            Path(draft).chmod(0o644)
            Path(draft).replace(folder / f"{name}{_SUFFIX}")
            return


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def prune() -> None:
    """Keeps the files that were used last."""
    for folder in folders():
        with contextlib.suppress(OSError):
            files = [(file.stat(), file) for file in folder.glob(f"*{_SUFFIX}")]
            total = 0
            for count, (status, file) in enumerate(sorted(files, key=lambda each: -each[0].st_mtime), 1):
                total += status.st_size
                if count > MAX_FILES or total > MAX_BYTES:
                    file.unlink(missing_ok=True)
