"""The command line: parse, call the API, print."""

import contextlib
import os
import sys
from typing import NoReturn

from simcards.errors import SimcardsError

INTERRUPTED = 130
BAD_USAGE = 2


def main() -> NoReturn:
    # Idle linear-algebra threads would spin on the cores that play the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    if code == 0:
        sys.exit(code)
    os._exit(code)  # A thread may be stuck in a policy, and shutting Python down under it can crash.


def run(arguments: list[str]) -> int:
    """Runs one command and returns its exit code."""
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except SimcardsError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


def _dispatch(arguments: list[str]) -> int:
    import typer

    from simcards.cli.commands import app

    command = typer.main.get_command(app)
    try:
        # Not command.main, which would turn Ctrl-C and a closed pipe into exits of its own.
        with command.make_context("simcards", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        print(f"error: {error.format_message()} See `{where} --help`.", file=sys.stderr)
        return BAD_USAGE
    return 0
