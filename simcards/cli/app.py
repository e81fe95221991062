"""The list of commands. Each is imported only when it is run, so that `simcards --help` is quick."""

import pkgutil
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperGroup

from simcards.errors import unknown
from simcards.version import __version__


class _Listed(NamedTuple):
    """A command's function, and its line in `--help`."""

    function: str  # in `simcards.commands`
    summary: str


COMMANDS = {
    "Ask, rank and chart": {
        "ask": _Listed("ask:ask", "Answer a question in words; alone, list the questions."),
        "theory": _Listed("theory:theory", "Test a strategy that you put in a sentence; alone, list the words."),
        "tips": _Listed("tips:tips", "Search for the few sentences that gain most."),
        "tournament": _Listed("tournament:tournament", "Play each policy against a table of each other one."),
        "plot": _Listed("plot:plot_at_terminal", "Draw a saved run's charts and page again, without playing."),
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
        "new-policy": _Listed(
            "catalogue:new_policy_as_text", "Write a starter that runs as it is: FILE.txt or FILE.py."
        ),
        "check": _Listed("check:check", "Try a policy, or a folder of them, on many positions."),
        "tune": _Listed("tune:tune", "Optimise a policy's parameters against a field (greedy)."),
        "train": _Listed("train:train", "Train a neural network to play, for any rules."),
        "policies": _Listed("catalogue:policies", "List the built-in policies and their parameters."),
    },
}
_BY_NAME = {name: listed for group in COMMANDS.values() for name, listed in group.items()}


class _Commands(TyperGroup):
    """The group of all commands, which makes each on first use and lists them under headings."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_BY_NAME)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _BY_NAME:
            ctx.fail(f"{unknown('command', cmd_name, _BY_NAME)}")
        if cmd_name not in self.commands:
            from simcards.cli.signatures import command_for  # which imports NumPy

            listed = _BY_NAME[cmd_name]
            function = pkgutil.resolve_name(f"simcards.commands.{listed.function}")
            self.commands[cmd_name] = command_for(cmd_name, listed.summary, function)
        return self.commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, _BY_NAME))
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(widest), listed.summary) for name, listed in group.items()])


app = typer.Typer(
    cls=_Commands, add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)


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
