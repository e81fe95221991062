"""Makes a command from the signature of the function that does its work."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Annotated, Any, NamedTuple, Unpack, get_args, get_origin, get_type_hints

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from simcards.cli import terminal
from simcards.core.arguments import Argument, MoreOptions, Option, joined
from simcards.errors import InputError
from simcards.games import NAMES
from simcards.report.result import Result

_LISTS = ("CARDS", "SEAT=CARDS", "N,N")  # the options with these values take them unquoted too


def command_for(name: str, summary: str, function: Callable[..., Any]) -> Any:
    """Returns a command that calls the function with what is typed, and prints the outcome."""
    own = _parameters_of(function)
    printing = _parameters_of(terminal.show)
    if not _returns_a_result(function):
        del printing["form"], printing["table"]
    parameters = dict(own)
    for parameter in (*printing.values(), *_ACCEPTED_EVERYWHERE):
        parameters.setdefault(parameter.name, parameter)

    def run(**typed: Any) -> None:
        given = {key: parameters[key].value(value) for key, value in typed.items() if value not in (None, False)}
        arguments = {key: given.get(key) for key in own if key in given or not own[key].has_default}
        options = {key: given[key] for key in printing if key in given}
        call = functools.partial(function, **arguments)
        raise typer.Exit(terminal.show(call, is_study="out" in own, **options))

    # typer reads a command's parameters from these two.
    for_typer = [parameter.for_typer() for parameter in parameters.values()]
    run.__signature__ = inspect.Signature(for_typer)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in for_typer}

    _, _, details = (inspect.getdoc(function) or "").partition("\n\n")
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_Command, help=f"{summary}\n\n{details}")(run)
    return typer.main.get_command(app)


def _returns_a_result(function: Callable[..., object]) -> bool:
    returned = inspect.signature(function).return_annotation
    return Result in (returned, *get_args(returned))


class _Parameter(NamedTuple):
    """A function's parameter that has a form on the command line."""

    name: str
    kind: Any
    form: Argument | Option
    has_default: bool = True

    def value(self, typed: Any) -> Any:
        """Returns what the function is given for what was typed."""
        if isinstance(self.form, Argument):
            return typed
        if self.form.gather:
            return self.form.gather(typed)
        return False if self.form.flag.startswith("--no-") else typed

    def for_typer(self) -> inspect.Parameter:
        """Returns the parameter as typer is to parse it. Values stay text, and one that is left out is None."""
        form = self.form
        kind: Any
        if isinstance(form, Argument):
            kind = list[str] if form.is_list else str
            is_optional = self.has_default or form.is_list
            declaration = typer.Argument(metavar=form.metavar, help=form.help)
        else:
            if form.gather:
                kind = list[str]
            elif form.metavar:
                kind = str
            else:  # a flag or a choice
                kind = self.kind
            is_optional = self.has_default
            # Values that are merely joined can be typed as one, so nobody needs to be told that they may repeat.
            remark = "  [repeatable]" if form.gather not in (None, joined) else ""
            declaration = typer.Option(
                form.flag or f"--{self.name.replace('_', '-')}",
                metavar=form.metavar or None,
                help=form.help + remark,
                hidden=not form.help,
                case_sensitive=False,
            )
        left_out = False if kind is bool else None
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=left_out if is_optional else inspect.Parameter.empty,
            annotation=Annotated[kind, declaration],
        )


# A script can pass these to every command. Where they do nothing, the help doesn't list them.
_ACCEPTED_EVERYWHERE = (
    _Parameter("jobs", str, Option("N", "")),
    _Parameter("plots", bool, Option("", "", "--no-plots")),
)


def _parameters_of(function: Callable[..., object]) -> dict[str, _Parameter]:
    found: list[_Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if get_origin(parameter.annotation) is Unpack:
            [keywords] = get_args(parameter.annotation)
            for name, hint in get_type_hints(keywords, include_extras=True).items():
                found += _declared_by(hint, name)
        else:
            found += _declared_by(parameter.annotation, parameter.name, parameter.default is not parameter.empty)
    return {parameter.name: parameter for parameter in found}


def _declared_by(hint: Any, name: str, has_default: bool = True) -> Iterator[_Parameter]:
    """Yields the parameters that an annotation declares. One that isn't `Annotated` is for Python only."""
    for form in getattr(hint, "__metadata__", ()):
        if isinstance(form, MoreOptions):
            for parameter in form.parameters():
                yield from _declared_by(parameter.annotation, parameter.name)
        else:
            yield _Parameter(name, get_args(hint)[0], form, has_default)


class _Command(TyperCommand):
    """A command that refuses a repeated option, and whose help names no Python types."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        args = list(self._with_lists_joined(args))
        # The parser would silently keep only the last value of an option that doesn't add up.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                flag = max(option.opts, key=len)
                raise InputError(f"{flag} is given {times} times, and doesn't add up. Give it once.")
        return super().parse_args(ctx, args)

    def _with_lists_joined(self, args: list[str]) -> Iterator[str]:
        """Yields the arguments as if the cards or numbers after an option had been quoted."""
        flags = {flag for each in self.params if each.metavar in _LISTS for flag in each.opts}
        rest = list(args)
        while rest:
            yield (word := rest.pop(0))
            if word in flags and rest:
                more = list(takewhile(lambda each: each[:1] != "-" and each.lower() not in NAMES, rest[1:]))
                yield " ".join([rest[0], *more])
                del rest[: 1 + len(more)]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        arguments = [(each.metavar, each.help) for each in parameters if isinstance(each, TyperArgument)]
        options = [
            each.get_help_record(ctx) for each in parameters if isinstance(each, TyperOption) and not each.hidden
        ]
        for heading, lines in (("Arguments", arguments), ("Options", options)):
            if lines:
                with formatter.section(heading):
                    formatter.write_dl(lines)
