"""The commands of the command line, each made from the signature of the function that does its work."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple, Unpack, get_args, get_origin, get_type_hints

import typer
from typer.core import TyperGroup

from simcards.core.arguments import Argument, MoreOptions, Option
from simcards.errors import unknown
from simcards.version import __version__


class _Listed(NamedTuple):
    """What `--help` says of a command without importing it, which takes a while."""

    function: str  # in `simcards.commands`
    summary: str


COMMANDS = {
    "Ask, rank and chart": {
        "ask": _Listed("ask:ask", "Answer a question in words; alone, list the questions."),
        "tournament": _Listed("tournament:tournament", "Play each policy against a table of each other one."),
        "plot": _Listed("plot:plot", "Draw a saved run's charts and page again, without playing."),
    },
    "Sit down at the table": {
        "play": _Listed("play:play_at_terminal", "Play a game against the bots."),
        "advise": _Listed("advise:advise", "Rank the moves of a position that you type."),
        "review": _Listed("review:review", "Find the costliest moves in recorded games."),
        "replay": _Listed("replay:replay_as_text", "Show deals move by move, or referee a file of records."),
        "rules": _Listed("catalogue:rules", "Print the rules in force, and the options."),
    },
    "Measure one thing": {
        "compare": _Listed("compare:compare", "Measure the effect of playing POLICY instead of BASELINE."),
        "sweep": _Listed("sweep:sweep", "Vary one parameter of a policy, or one rule, and draw the curve."),
        "simulate": _Listed("simulate:simulate", "Play one table with fixed seats, and describe the game."),
    },
    "Make a bot": {
        "new-policy": _Listed("catalogue:new_policy_as_text", "Write a commented starter policy that runs as it is."),
        "check": _Listed("check:check", "Try a policy, or a folder of them, on many positions."),
        "tune": _Listed("tune:tune", "Optimise a policy's parameters against a field (greedy)."),
        "train": _Listed("train:train", "Train a neural network to play, for any rules."),
        "policies": _Listed("catalogue:policies", "List the built-in policies and their parameters."),
    },
}
_BY_NAME = {name: listed for group in COMMANDS.values() for name, listed in group.items()}
_SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "rich_markup_mode": None,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_BY_NAME)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _BY_NAME:
            ctx.fail(f"{unknown('command', cmd_name, _BY_NAME)}")
        if cmd_name not in self.commands:
            self.commands[cmd_name] = _command(cmd_name)
        return self.commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, _BY_NAME))
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(widest), listed.summary) for name, listed in group.items()])


app = typer.Typer(cls=_Commands, **_SETTINGS)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"simcards {__version__}")
        raise typer.Exit


@app.callback()
def simcards(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Monte Carlo strategy simulator for Musta Maija (maija) and Sedma (sedma).

    Start with: simcards ask hide-maija
    """


class _Declared(NamedTuple):
    name: str
    kind: Any
    form: Argument | Option
    default: Any

    @property
    def for_typer(self) -> inspect.Parameter:
        """Text, a list of texts or a flag, with None for one that is left out."""
        form, is_required = self.form, self.default is inspect.Parameter.empty
        if isinstance(form, Argument):
            is_required &= not form.is_list
            metavar = form.metavar
            kind: Any = list[str] if form.is_list else str
            about = typer.Argument(metavar=metavar, help=form.help)
        else:
            flag = form.flag or f"--{self.name.replace('_', '-')}"
            meaning = form.help.replace(".  [", ". Repeatable.  [") if form.gather else form.help
            meaning += " Repeatable." if form.gather and "[" not in meaning else ""
            about = typer.Option(
                flag, metavar=form.metavar or None, help=meaning, hidden=not meaning, case_sensitive=False
            )
            kind = list[str] if form.gather else str if form.metavar else self.kind
        default = self.default if is_required else False if kind is bool else None
        return inspect.Parameter(
            self.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, about]
        )

    def value(self, given: Any) -> Any:
        if isinstance(self.form, Option) and self.form.gather:
            return self.form.gather(given)
        return not self.default if given is True else given  # a flag turns its default round


def _declared(function: Callable[..., object]) -> Iterator[_Declared]:
    for parameter in inspect.signature(function).parameters.values():
        hint = parameter.annotation
        if get_origin(hint) is Unpack:  # a TypedDict, whose flags are false unless they are written --no-NAME
            for name, each in get_type_hints(get_args(hint)[0], include_extras=True).items():
                for found in _declaration(name, each, None):
                    yield found._replace(default=getattr(found.form, "flag", "").startswith("--no-"))
        else:
            yield from _declaration(parameter.name, hint, parameter.default)


def _declaration(name: str, hint: Any, default: object) -> Iterator[_Declared]:
    for form in getattr(hint, "__metadata__", ()):
        if isinstance(form, MoreOptions):
            for each in form.parameters():
                yield from _declaration(each.name, each.annotation, None)
        else:
            yield _Declared(name, get_args(hint)[0], form, default)


def _command(name: str) -> Any:
    from simcards.cli import terminal

    listed = _BY_NAME[name]
    function = pkgutil.resolve_name(f"simcards.commands.{listed.function}")
    own = {each.name: each for each in _declared(function)}
    printing = {each.name: each for each in _declared(terminal.show)}
    # So that a script can pass the same options to every command.
    idle = [_Declared("jobs", str, Option("N", ""), None), _Declared("plots", bool, Option("", "", "--no-plots"), True)]
    declared = own | {each.name: each for each in (*printing.values(), *idle) if each.name not in own}

    def run(**given: Any) -> None:
        values = {key: declared[key].value(value) for key, value in given.items() if value not in (None, False)}
        arguments = {
            key: values.get(key) for key in own if key in values or own[key].default is inspect.Parameter.empty
        }
        options = {key: value for key, value in values.items() if key in printing}
        raise typer.Exit(terminal.show(functools.partial(function, **arguments), "out" in own, **options))

    parameters = [each.for_typer for each in declared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    more = (inspect.getdoc(function) or "").partition("\n\n")[2]
    single = typer.Typer(**_SETTINGS)
    single.command(name, help=f"{listed.summary}\n\n{more}")(run)
    return typer.main.get_command(single)
