"""The command line: parse, call the API, print."""

import contextlib
import os
import sys
from typing import NoReturn

from simcards.cli import streams
from simcards.errors import SimcardsError

INTERRUPTED = 130
BAD_USAGE = 2
# Options that choose what is answered.
_ONE_VALUE = (
    "--against",
    "--attack",
    "--discards",
    "--hand",
    "--played",
    "--stock",
    "--trick",
    "--trump",
    "--start",
    "--deal",
    "--file",
    "--find",
    "--games",
    "--margin",
    "--on-failure",
    "--precision",
    "--save",
    "--spread",
    "--seat",
    "--seed",
    "--table",
    "--vary",
    "--vary-rule",
    "--chart",
    "--to",
)


def main() -> NoReturn:
    # Idle linear-algebra threads would spin on the cores that play the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    streams.reopen_closed()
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

    from simcards.cli import commands, games  # noqa: F401 (they register themselves)
    from simcards.cli.app import app

    command = typer.main.get_command(app)
    try:
        # Not command.main, which would turn Ctrl-C and a closed pipe into exits of its own.
        with command.make_context("simcards", list(arguments) or ["--help"]) as context:
            _note_repeats(arguments)
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        streams.say(f"error: {error.format_message()} See `{where} --help`.")
        return BAD_USAGE
    return 0


def _note_repeats(arguments: list[str]) -> None:
    """Scripts override an option by giving it again, so that is allowed, but never in silence."""
    values: dict[str, set[str]] = {}
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        if option in _ONE_VALUE and (arguments[0], option) != ("play", "--against"):
            values.setdefault(option, set()).add(value if equals else following)
    for option in (option for option, given in values.items() if len(given) > 1):
        streams.say(f"warning: {option} takes one value, and only the last one counts.")
