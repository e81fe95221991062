"""The application, its grouped help, and how a command gets the shared options."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

import simcards
from simcards.cli import options as o
from simcards.errors import PolicyError

_JOBS = {
    "Ask, rank and chart": ("ask", "tournament", "plot"),
    "Sit down at the table": ("play", "advise", "review", "replay", "rules"),
    "Measure one thing": ("compare", "sweep", "simulate"),
    "Make a bot": ("new-policy", "check", "tune", "train", "policies"),
}


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.commands))
        for job, names in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(widest), self.commands[name].get_short_help_str(80)) for name in names])


app = typer.Typer(
    cls=_ByJob, add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)

Call = Callable[..., "simcards.Result"]
Command = Callable[..., Call]


def table_options(players: o.Players = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def one_table_options(players: o.OneSize = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def seated_options(players: o.SeatedPlayers = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def narrowing_options(players: o.NarrowedPlayers = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def deal_options(games: o.Games = None, seed: o.Seed = "1") -> None: ...
def run_options(
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    out: o.Out = None,
    resume: o.Resume = False,
    no_plots: o.NoPlots = False,
) -> None: ...
def local_run_options(
    jobs: o.Jobs = None,
    cluster: o.IdleCluster = None,
    out: o.Out = None,
    resume: o.Resume = False,
    no_plots: o.NoPlots = False,
) -> None: ...
def policy_options(move_timeout: o.MoveTimeout = None) -> None: ...
def _print_options(form: o.Format = o.Form.TABLE, table: o.Table = None, quiet: o.Quiet = False) -> None: ...


def command(*groups: Callable[..., None]) -> Callable[[Command], object]:
    """Registers a command that returns an API call, and gives it groups of shared options.

    The shared options' values go to that call or to the printing of its result, not to the command.
    """

    def register(function: Command) -> object:
        own = inspect.signature(function).parameters
        shared = [each for group in (*groups, _print_options) for each in inspect.signature(group).parameters.values()]

        @functools.wraps(function)
        def run(**given: Any) -> None:
            from simcards.api.running import Out
            from simcards.cli import terminal

            call = function(**{name: given.pop(name) for name in own})
            printing = given.pop("form"), given.pop("table"), given.pop("quiet")
            if "rule" in given:
                given |= {"rules": read_rules(given.pop("rule")), "players": joined(given["players"])}
            if "out" in given:
                given |= {"out": given["out"] or Out.DEFAULT, "plots": not given.pop("no_plots")}
            if terminal.show(functools.partial(call, **given), *printing, with_progress="out" in given).has_failure:
                raise typer.Exit(PolicyError.exit_code)

        run.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in (*own.values(), *shared)}
        return app.command()(run)

    return register


def read_rules(settings: list[str] | None) -> dict[str, str]:
    from simcards.core.inputs import parse_settings

    return parse_settings(",".join(settings or []), "rule")


def joined(repeated: list[str] | None) -> str | None:
    return ",".join(repeated) if repeated else None


STUDY = (deal_options, policy_options, run_options)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"simcards {simcards.__version__}")
        raise typer.Exit


@app.callback()
def simcards_(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Monte Carlo strategy simulator for Musta Maija (maija) and Sedma (sedma).

    Start with: simcards ask hide-maija
    """
