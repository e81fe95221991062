"""Errors in a policy, cut down to the user's own lines."""

import traceback
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def is_ours(file: str) -> bool:
    return _PACKAGE in Path(file).parents


def users_traceback(error: BaseException, with_kind: bool = True) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not is_ours(frame.filename)
        and not frame.filename.startswith("<frozen")
        and "importlib" not in frame.filename
    ]
    last = traceback.format_exception_only(error) if with_kind else [str(error)]
    return "".join(traceback.format_list(frames) + last).rstrip()
