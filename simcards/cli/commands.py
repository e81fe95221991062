"""The commands that study or list policies. Each imports what it needs as it runs, so that `--help` is instant."""

import functools
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import simcards
from simcards import commands
from simcards.cli import options as o
from simcards.cli.app import (
    STUDY,
    Call,
    app,
    command,
    narrowing_options,
    one_table_options,
    policy_options,
    run_options,
    seated_options,
    table_options,
)
from simcards.text import one_line


@command(narrowing_options, *STUDY)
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


@command(table_options, *STUDY)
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

    A folder enters every policy of every .py file in it. With none named, the built-in ones enter, but for the slow
    search and master.
    """
    return functools.partial(
        simcards.tournament, game, policies, mixed=mixed, on_failure=on_failure, precision=precision
    )


@command(table_options, *STUDY)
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


@command(seated_options, *STUDY)
def simulate(game: o.Game, policies: o.Policies = None, precision: o.Precision = None) -> Call:
    """Play one table with fixed seats, and describe the game."""
    return functools.partial(simcards.simulate, game, policies or [], precision=precision)


@command(table_options, *STUDY)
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


@command(table_options, *STUDY)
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
        str, Option("--spread", metavar="PERCENT", help="The first steps, as a share of each range. 5% refines.")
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


@command(one_table_options, policy_options, run_options)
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


@command(one_table_options)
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


@command(narrowing_options, policy_options)
def check(
    game: o.Game,
    policy: o.Policy,
    games: Annotated[
        str | None, Option("--games", metavar="N", help="At each table, against each of three fields.  [default: 10k]")
    ] = None,
    seed: o.Seed = "1",
    jobs: o.Jobs = None,
    no_plots: o.IdleNoPlots = False,
) -> Call:
    """Try a policy, or a folder of them, on many positions.

    It plays at every table size and under every rule, or only as --players, --rule and --variant say.
    """
    return functools.partial(simcards.check, game, policy, games=games, seed=seed, jobs=jobs)
