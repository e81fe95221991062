"""The command line, which parses a command, calls its function and prints the outcome."""

import contextlib
import gc
import glob
import os
import sys
from typing import NoReturn

from simcards.cli import streams
from simcards.errors import SimcardsError

INTERRUPTED = 130
BAD_USAGE = 2


def main() -> NoReturn:
    """Runs the command that this process was given, and exits with its code."""
    # Idle linear-algebra threads would spin on the cores that play the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # numba and matplotlib make many objects, and little garbage
    streams.reopen_closed()
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        arguments = with_wildcards_expanded(arguments)
        if not sys.stdout.isatty():
            sys.stdout = streams.WindowsPipe(sys.stdout)
    code = run(arguments)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    if code == 0:
        gc.freeze()  # or Python would spend a second looking for garbage as it exits
        sys.exit(code)
    os._exit(code)  # A thread may be stuck in a policy, and shutting Python down under it can crash.


def run(arguments: list[str]) -> int:
    """Runs one command and returns its exit code."""
    try:
        with contextlib.redirect_stderr(streams.Forgiving(sys.stderr)):
            code = _dispatch(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        streams.say("Interrupted.")
        return INTERRUPTED
    except SimcardsError as error:
        streams.say(f"error: {error}")
        return error.exit_code
    except BrokenPipeError:  # the reader of the results, such as `head`, has all that it wants
        streams.discard(sys.stdout)
        return 0
    except OSError as error:
        streams.say(f"error: {error}")
        return 1


def _dispatch(arguments: list[str]) -> int:
    import typer

    from simcards.cli.app import app

    command = typer.main.get_command(app)
    try:
        # Not command.main, which would turn Ctrl-C and a closed pipe into exits of its own.
        with command.make_context("simcards", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        streams.say(f"error: {error.format_message()} See `{where} --help`.")
        return BAD_USAGE
    return 0


def with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """Returns the arguments with * and ? expanded, which Windows shells leave to us, but not in a `cmd:` line."""

    def matches(word: str) -> list[str]:
        if "cmd:" in word or not {"*", "?"} & set(word):
            return []
        pattern = os.path.expanduser(word).replace("[", "[[]")  # noqa: PTH111 (a bracket is no wildcard there)
        return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)

    return [each for word in arguments for each in matches(word) or [word]]
