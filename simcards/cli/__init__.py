"""The command line: parse, call the API, print."""

import contextlib
import glob
import os
import sys
from collections import Counter
from typing import Any, NoReturn

from simcards.cli import streams
from simcards.errors import InputError, SimcardsError

INTERRUPTED = 130
BAD_USAGE = 2


def main() -> NoReturn:
    # Idle linear-algebra threads would spin on the cores that play the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
            _refuse_repeats(command, context, arguments)
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        streams.say(f"error: {error.format_message()} See `{where} --help`.")
        return BAD_USAGE
    return 0


def _refuse_repeats(group: Any, context: Any, arguments: list[str]) -> None:
    """An option that is declared as a list adds up. Of any other, the parser would keep only the last value."""
    import typer

    _, words, _ = group.make_parser(context).parse_args(list(arguments))
    if not words:
        return
    command = group.get_command(context, words[0])
    lenient = typer.Context(command, parent=context, resilient_parsing=True)  # other mistakes are reported later
    _, _, given = command.make_parser(lenient).parse_args(words[1:])
    for option, times in Counter(given).items():
        if times > 1 and not option.multiple:
            raise InputError(f"{max(option.opts, key=len)} is given {times} times, and doesn't add up. Give it once.")


def with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """Does what Windows shells leave to the program. A `cmd:` line is left for the program that it starts."""

    def matches(word: str) -> list[str]:
        if "cmd:" in word or not {"*", "?"} & set(word):
            return []
        pattern = os.path.expanduser(word).replace("[", "[[]")  # noqa: PTH111 (a bracket is no wildcard there)
        return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)

    return [each for word in arguments for each in matches(word) or [word]]
