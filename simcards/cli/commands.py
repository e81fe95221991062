"""The commands. Each imports what it needs as it runs, so that `--help` is instant."""

import contextlib
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import simcards
from simcards import commands
from simcards.cli import options as o
from simcards.errors import InputError, PolicyError
from simcards.text import one_line

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})

Call = Callable[..., "simcards.Result"]
Command = Callable[..., Call]


def _table_options(players: o.Players = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def _one_table_options(players: o.OneSize = None, rule: o.Rule = None, variant: o.Variant = None) -> None: ...
def _deal_options(games: o.Games = None, seed: o.Seed = "1") -> None: ...
def _run_options(
    jobs: o.Jobs = None, cluster: o.Cluster = None, out: o.Out = None, no_plots: o.NoPlots = False
) -> None: ...
def _policy_options(move_timeout: o.MoveTimeout = None) -> None: ...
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
                given |= {"rules": _read_rules(given.pop("rule")), "players": _joined(given["players"])}
            if "out" in given:
                given |= {"out": given["out"] or Out.DEFAULT, "plots": not given.pop("no_plots")}
            if terminal.show(functools.partial(call, **given), *printing, with_progress="out" in given).has_failure:
                raise typer.Exit(PolicyError.exit_code)

        run.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in (*own.values(), *shared)}
        return app.command()(run)

    return register


def _read_rules(settings: list[str] | None) -> dict[str, str]:
    from simcards.core.inputs import parse_settings

    return parse_settings(",".join(settings or []), "rule")


def _joined(repeated: list[str] | None) -> str | None:
    return ",".join(repeated) if repeated else None


_STUDY = (_table_options, _deal_options, _policy_options, _run_options)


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


@command(*_STUDY)
def ask(
    question: Annotated[
        str | None, Argument(metavar="[QUESTION]", help="A question's name or title, or a study file.")
    ] = None,
    thorough: Annotated[bool, Option("--thorough", help="Add the question's slower sections.")] = False,
    details: Annotated[bool, Option("--details", help="Print all the evidence, not only the answer.")] = False,
    field: o.Field = None,
    margin: o.Margin = "0.25%",
    precision: o.Precision = None,
) -> Call:
    """Answer a question in words; alone, list the questions."""
    return functools.partial(
        simcards.ask, question, thorough=thorough, details=details, field=field, margin=margin, precision=precision
    )


@command(*_STUDY)
def tournament(
    game: o.Game,
    policies: o.Policies = None,
    mixed: Annotated[bool, Option("--mixed", help="Also seat different policies at one table.")] = False,
    on_failure: Annotated[
        str, Option("--on-failure", metavar="ACTION", help="stop, or disqualify a policy that fails and play on.")
    ] = "stop",
    precision: o.Precision = None,
) -> Call:
    """Play each policy against a table of each other one.

    A folder enters every policy of every .py file in it.
    """
    return functools.partial(
        simcards.tournament, game, policies, mixed=mixed, on_failure=on_failure, precision=precision
    )


@command(*_STUDY)
def compare(
    game: o.Game,
    policy: o.Policy,
    baseline: Annotated[str, Argument(metavar="BASELINE", help="The policy that it replaces, and the default field.")],
    field: o.Field = None,
    margin: o.Margin = "0.25%",
    precision: o.Precision = None,
    until_decided: Annotated[bool, Option("--until-decided", help="Stop as soon as there is a verdict.")] = False,
) -> Call:
    """Measure the effect of playing POLICY instead of BASELINE."""
    return functools.partial(
        simcards.compare,
        game,
        policy,
        baseline,
        field=field,
        margin=margin,
        precision=precision,
        until_decided=until_decided,
    )


@command(*_STUDY)
def simulate(game: o.Game, policies: o.Policies = None, precision: o.Precision = None) -> Call:
    """Play one table with fixed seats, and describe the game."""
    return functools.partial(simcards.simulate, game, policies or [], precision=precision)


@command(*_STUDY)
def sweep(
    game: o.Game,
    policy: o.Policy,
    vary: Annotated[
        str | None, Option("--vary", metavar="NAME=LO..HI", help="Also NAME=LO..HI:STEP or NAME=A,B,C.")
    ] = None,
    vary_rule: Annotated[
        str | None, Option("--vary-rule", metavar="NAME=A,B,C", help="Vary a rule instead, against --field.")
    ] = None,
    field: o.Field = None,
    margin: o.Margin = "0.25%",
    precision: o.Precision = None,
) -> Call:
    """Vary one parameter of a policy, or one rule, and draw the curve."""
    return functools.partial(
        simcards.sweep, game, policy, vary, vary_rule=vary_rule, field=field, margin=margin, precision=precision
    )


@command(*_STUDY)
def tune(
    game: o.Game,
    policy: o.Policy,
    field: o.Field = None,
    only: Annotated[
        list[str] | None, Option("--only", metavar="NAME", help="Tune just this parameter. Repeatable.")
    ] = None,
    generations: Annotated[str, Option("--generations", metavar="N", help="Rounds of 12 candidates.")] = "30",
    trial_games: Annotated[
        str | None, Option("--trial-games", metavar="N", help="Games for each candidate.  [default: 20k]")
    ] = None,
    spread: Annotated[
        str, Option("--spread", metavar="PERCENT", help="Of each range, at first. 5% refines a good start.")
    ] = "30%",
    save: Annotated[Path | None, Option("--save", metavar="FILE", help="Write the result as a policy file.")] = None,
) -> Call:
    """Optimise a policy's parameters against a field (greedy)."""
    return functools.partial(
        simcards.tune,
        game,
        policy,
        field=field,
        only=only,
        generations=generations,
        trial_games=trial_games,
        spread=spread,
        save=save,
    )


@command(_one_table_options, _policy_options, _run_options)
def train(
    game: o.Game,
    against: Annotated[
        str | None, Option("--against", metavar="POLICY", help="Learn to beat this.  [default: self-play]")
    ] = None,
    start: Annotated[
        str | None, Option("--start", metavar="PLAYER", help="Go on from master, or a player.npz.")
    ] = None,
    games: Annotated[str, Option("--games", metavar="N", help="Games to learn from.")] = "1M",
    seed: o.Seed = "1",
) -> Call:
    """Train a neural network to play, for any rules."""
    return functools.partial(simcards.train, game, against=against, start=start, games=games, seed=seed)


@app.command()
def replay(
    game: Annotated[str | None, Argument(metavar="[GAME]", help=o.GAMES)] = None,
    policies: o.Policies = None,
    deal: Annotated[str, Option("--deal", metavar="K", help="The number of the first deal, or match.")] = "0",
    games: Annotated[str, Option("--games", metavar="N", help="How many to show.")] = "1",
    find: Annotated[
        str | None,
        Option("--find", metavar="END", help="Show only deals that end so: loss, or such as stalemate or burn."),
    ] = None,
    file: Annotated[
        Path | None, Option("--file", help="Referee the records of this file; - is standard input.")
    ] = None,
    moves: Annotated[bool, Option("--moves", help="With --file, tell every move too.")] = False,
    keep_going: Annotated[bool, Option("--keep-going", help="With --file, report every wrong record.")] = False,
    ascii_only: Annotated[bool, Option("--ascii", help="Write suits as letters.")] = False,
    players: o.Players = None,
    rule: o.Rule = None,
    variant: o.Variant = None,
    seed: o.Seed = "1",
    move_timeout: o.MoveTimeout = None,
    form: o.Format = o.Form.TABLE,
    quiet: o.Quiet = False,
    jobs: o.IdleJobs = None,
    no_plots: o.IdleNoPlots = False,
) -> None:
    """Show deals move by move, or referee a file of records."""
    from simcards.cli import replaying, terminal

    if file is not None:
        if game or find or players or rule or variant or (deal, games) != ("0", "1"):
            raise InputError("a record carries its own game, rules and deal. With --file, leave the others out.")
        replaying.print_refereed(file, form, moves, ascii_only, keep_going)
    elif keep_going:
        raise InputError("--keep-going is for refereeing records. Give --file too.")
    elif game is None:
        raise InputError("name a game and its policies, as in `simcards replay maija greedy`, or give --file.")
    else:
        from simcards.api.games import replayed

        with terminal.showing_notices(quiet):
            played = replayed(
                game, policies, deal, games, find, _joined(players), _read_rules(rule), variant, seed, move_timeout
            )
            with contextlib.closing(played):
                replaying.print_replays(played, form, ascii_only)


@command(_policy_options, _run_options)
def review(
    file: Annotated[Path, Option("--file", help="Game records, as `replay --format json` writes them.")],
    seat: Annotated[int | None, Option("--seat", metavar="N", help="Review only this seat's moves.")] = None,
    playouts: Annotated[str, Option("--playouts", metavar="N", help="Effort for each move.")] = "1000",
    top: Annotated[str, Option("--top", metavar="N", help="How many of the costliest moves to list.")] = "10",
    seed: o.Seed = "1",
) -> Call:
    """Find the costliest moves in recorded games."""
    return functools.partial(simcards.review, file, seat=seat, playouts=playouts, top=top, seed=seed)


@command()
def plot(
    folder: Annotated[Path, Argument(metavar="RUN_DIR", help="A saved run's folder.")],
    chart: Annotated[str | None, Option("--chart", metavar="NAME", help="Draw only this chart.")] = None,
    to: Annotated[Path | None, Option("--to", metavar="FILE", help="Write one chart here: PNG, SVG or PDF.")] = None,
    title: Annotated[str | None, Option("--title", metavar="TEXT", help="For that chart, or the main one.")] = None,
    size: Annotated[str | None, Option("--size", metavar="WxH", help="In pixels, such as 1200x675.")] = None,
    theme: Annotated[str, Option("--theme", metavar="NAME", help="light or dark.")] = "light",
    label: Annotated[
        list[str] | None, Option("--label", metavar="POLICY=NAME", help="What charts call a policy. Repeatable.")
    ] = None,
) -> Call:
    """Draw a saved run's charts and page again, without playing."""
    return functools.partial(
        simcards.plot, folder, chart=chart, to=to, title=title, size=size, theme=theme, labels=label
    )


@command()
def policies(game: Annotated[str | None, Argument(metavar="[GAME]", help=o.GAMES)] = None) -> Call:
    """List the built-in policies and their parameters."""
    return functools.partial(simcards.policies, game)


@command(_table_options)
def rules(game: o.Game) -> Call:
    """Print the rules in force, and the options."""
    return functools.partial(simcards.rules, game)


@app.command()
def new_policy(
    game: o.Game, file: Annotated[Path, Argument(metavar="FILE", help="A new file, such as bots.py.")]
) -> None:
    """Write a commented starter policy that runs as it is."""
    spec = simcards.new_policy(game, file)
    print(
        f"Wrote {one_line(str(file))}. Try it:",
        commands.command("check", game, spec),
        commands.command("compare", game, spec, "greedy"),
        sep="\n  ",
    )


@command(_table_options, _deal_options, _policy_options)
def check(game: o.Game, policy: o.Policy, jobs: o.Jobs = None, no_plots: o.IdleNoPlots = False) -> Call:
    """Try a policy, or a folder of them, on many positions."""
    return functools.partial(simcards.check, game, policy, jobs=jobs)
