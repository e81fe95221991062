"""Measures speed, start-up and memory, beside baseline.c and, if it is installed, OpenSpiel. Prints Markdown.

Timings on a shared machine are only comparable within one run, so rivals take turns, and each keeps its best round.
"""

import argparse
import contextlib
import functools
import importlib
import itertools
import json
import platform
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from float_master import float_master
from installs import ROOT, Install, extract, has_wide_vectors
from markdown_tables import Row, print_table

import simcards
from simcards.core.game import Setup
from simcards.core.policy import Policy
from simcards.games import find_game
from simcards.pettingzoo import env
from simcards.players.entrant import Entrant
from simcards.players.weights import masters_weights
from simcards.run.plan import Plan
from simcards.run.runner import PlanRunner
from simcards.run.trainer import Trainer

GAMES = ("maija", "sedma")
ROUNDS = 5
ROUND_GAMES = 2_000_000
TRAINING_STEPS = 80
THEORY = "never trump while the stock has more than ten cards"
# What chooses each move of a `Table`.
STEPS = {
    "`view`, `legal_moves` and `play`": "table.view() and random.choice(list(table.legal_moves()))",
    '`ask("master")`': 'table.ask("master")',
    "`rated_moves`": "face.rated_moves(table.view())[0][0]",
}
CALLER = """from simcards import maija

@maija.policy
def caller(view, rng):
    return maija.{}(view, rng)
"""


def best_rates(*rivals: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """Returns each rival's best rate over some rounds, in which they take turns."""
    measured = [[rival() for rival in rivals] for _ in range(rounds)]
    return [max(rates) for rates in zip(*measured, strict=True)]


def simulate_rate(
    game: str, policies: str | list[Any], games: int = ROUND_GAMES, **options: Any
) -> Callable[[], float]:
    """Returns a function that measures the games a second of a whole `simulate` call, statistics included."""

    def rate() -> float:
        started = time.perf_counter()
        simcards.simulate(game, policies, games=games, **{"jobs": 1, **options})
        return games / (time.perf_counter() - started)

    simcards.simulate(game, policies, games=2, **options)  # compiles
    return rate


def baseline(program: Path, game: str, policy: str) -> Callable[[], float]:
    """Returns a function that measures the games a second of baseline.c."""
    command = [str(program), game, policy, "4", str(ROUND_GAMES)]
    return lambda: float(json.loads(subprocess.check_output(command))["games_per_second"])


def against_c(scratch: Path) -> None:
    program, source = scratch / "baseline", Path(__file__).with_name("baseline.c")
    if not shutil.which("cc"):
        print("\nThere is no C compiler, so baseline.c was not run.")
        return
    subprocess.run(["cc", "-O3", "-march=native", str(source), "-o", str(program)], check=True)

    def rows() -> Iterator[Row]:
        for game in GAMES:
            copy = shutil.copy(
                Path(simcards.__file__).parent / "games" / game / "policies" / "baselines.py",
                scratch / f"{game}_copy.py",
            )
            for policy in ("random", "greedy"):
                rivals = (
                    simulate_rate(game, policy),
                    simulate_rate(game, f"{copy}:{policy}"),
                    simulate_rate(game, policy, 2 * ROUND_GAMES, jobs=2),
                )
                c, one, copied, two = best_rates(baseline(program, game, policy), *rivals)
                ratios = [f"{ratio:.2f}" for ratio in (one / c, copied / one, two / one)]
                yield [game, policy, f"{c:,.0f}", f"{one:,.0f}", *ratios]

    headings = ["game", "policy", "baseline.c", "simcards", "ratio", "a user's copy / built in", "two cores / one"]
    print_table("Games a second on one core, four players", headings, rows())


def strong_players(scratch: Path) -> None:
    def rows() -> Iterator[Row]:
        for game in GAMES:
            for players in (2, 4):
                # In pairs, the searching side has two seats.
                seats = ["search", "greedy"] * 2 if game == "sedma" else ["search", "greedy", "greedy", "greedy"]
                tables = [simulate_rate(game, policy, 500_000, players=players) for policy in ("greedy", "expert")]
                greedy, expert, search = best_rates(*tables, simulate_rate(game, seats[:players], 100))
                yield [game, str(players), f"{expert:,.0f}", f"{expert / greedy:.2f}", f"{search:,.0f}"]

    headings = ["game", "players", "expert in every seat", "expert / greedy", "search against greedy"]
    print_table("Games a second on one core, strong players", headings, rows())


def kernel_rate(setup: Setup, policy: Policy, games: int) -> Callable[[], float]:
    """Returns a function that measures the games a second with the policy in every seat, statistics aside."""
    runner = PlanRunner(Plan(setup, 1, games, ((Entrant.of(policy),) * setup.players,)))
    return lambda: games / runner.play(0, games).seconds


def training_rate(setup: Setup) -> float:
    """Returns the moves a second of training that starts from `master`."""
    trainer = Trainer([setup], 1, masters_weights(setup), None, threads=1)
    started = time.perf_counter()
    for step in range(TRAINING_STEPS):
        trainer.step(step, TRAINING_STEPS)
    return trainer.moves / (time.perf_counter() - started)


def master(scratch: Path) -> None:
    def rows() -> Iterator[Row]:
        for game, players in (("maija", 2), ("maija", 4), ("sedma", 2), ("sedma", 4)):
            setup, face = find_game(game).setup(players), getattr(simcards, game)
            twin = float_master(setup, importlib.import_module(f"simcards.games.{game}.habits").UNRESTRICTED)
            rivals = (kernel_rate(setup, policy, 20_000) for policy in (face.master, twin))
            integers, floats, expert = best_rates(*rivals, kernel_rate(setup, face.expert, 300_000))
            [training] = best_rates(functools.partial(training_rate, setup))
            figures = [f"{integers:,.0f}", f"1/{expert / integers:.1f}", f"{floats:,.0f}", f"{integers / floats:.1f}"]
            yield [game, str(players), *figures, f"{training:,.0f}"]

    headings = ["game", "players", "master", "of expert's", "in float32", "integers / floats", "training, moves"]
    print_table("A second on one core, master in every seat", headings, rows())


def uncompiled(scratch: Path) -> None:
    pages = sorted((Path(__file__).parent.parent / "docs").glob("*.md"))
    docs = "".join(page.read_text(encoding="utf-8") for page in pages)
    (scratch / "bot.js").write_text(docs.partition("```js\n")[2].partition("```")[0], encoding="utf-8")

    def rows() -> Iterator[Row]:
        for game in GAMES:
            face = getattr(simcards, game)
            seated = {
                "`greedy`'s code as plain Python": face.policy(face.greedy.function, compiled=False),
                "plain Python that calls `greedy`": face.policy(functools.partial(_ask, face.greedy), compiled=False),
            }
            if game == "sedma" and shutil.which("node"):
                seated["the docs' JavaScript bot"] = f"cmd:node '{scratch / 'bot.js'}'"
            for name, policy in seated.items():
                games = 2_000 if isinstance(policy, str) else 10_000
                [rate] = best_rates(simulate_rate(game, [policy, "greedy", "greedy", "greedy"], games))
                yield [game, name, f"{rate:,.0f}"]

    print_table("Games a second on one core, against three of greedy", ["game", "in seat 0", "games"], rows())


def _ask(policy: Policy, view: object, rng: object) -> int:
    return policy(view, rng)


def against_open_spiel(scratch: Path) -> None:
    try:
        import pyspiel
    except ImportError:
        print("\nOpenSpiel is not installed (pip install open_spiel), so it was not run.")
        return

    def open_spiel(name: str) -> Callable[[], float]:
        game = pyspiel.load_game(name)
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

        def rate() -> float:
            states = [game.new_initial_state() for _ in range(2000)]
            started = time.perf_counter()
            for seed, state in enumerate(states):
                pyspiel.evaluate_bots(state, bots, seed)
            seconds = time.perf_counter() - started
            return sum(step.player >= 0 for state in states for step in state.full_history()) / seconds

        return rate

    def decisions(game: str) -> Callable[[], float]:
        moves = simcards.simulate(game, "random", games=100_000).tables["averages"].set_index("measure")["mean"]
        games = simulate_rate(game, "random")
        return lambda: games() * float(moves["moves a deal"])

    rivals = {f"OpenSpiel | {name}": open_spiel(name) for name in ("euchre", "crazy_eights")}
    rivals |= {f"simcards | {game}": decisions(game) for game in GAMES}
    rows = ([name, f"{rate:,.0f}"] for name, rate in zip(rivals, best_rates(*rivals.values()), strict=True))
    print_table("Random players on one core (the games differ)", ["program", "game", "decisions a second"], rows)


def rows_of_games(scratch: Path) -> None:
    def rate(call: Callable[..., object], game: str, **options: object) -> Callable[[], float]:
        def seconds() -> float:
            started = time.perf_counter()
            call(game, "greedy", games=ROUND_GAMES // 2, jobs=1, **options)
            return (time.perf_counter() - started) / (ROUND_GAMES // 2)

        return _per_second(seconds)

    def rows() -> Iterator[Row]:
        for game in GAMES:
            to_a_file = rate(simcards.simulate, game, rows=scratch / "rows.csv")
            plain, *others = best_rates(rate(simcards.simulate, game), rate(simcards.deals, game), to_a_file)
            yield [game, f"{plain:,.0f}", *(f"{each / plain:.2f}" for each in others)]

    print_table(
        "Games a second on one core, greedy", ["game", "`simulate`", "`deals` / that", "`--rows` / that"], rows()
    )


def stepping(scratch: Path) -> None:
    rivals = {}
    for game in GAMES:
        rivals[f"`Batch`, every seat | {game}"] = _batch_rate(game, None)
        rivals[f"`Batch`, against `master` | {game}"] = _batch_rate(game, "master")
        rivals[f"PettingZoo | {game}"] = _pettingzoo_rate(game)
    with contextlib.suppress(ImportError):
        rivals["OpenSpiel, with its observation tensor | crazy_eights"] = _open_spiel_rate("crazy_eights")
    rows = ([name, f"{rate:,.0f}"] for name, rate in zip(rivals, best_rates(*rivals.values()), strict=True))
    print_table("Random moves from Python, with observations", ["through", "game", "moves a second"], rows)


def _batch_rate(game: str, opponents: str | None, steps: int = 60) -> Callable[[], float]:
    batch, rng = simcards.Batch(game, 4096, opponents=opponents), np.random.default_rng(1)

    def rate() -> float:
        started = time.perf_counter()
        for _ in range(steps):
            batch.step(rng.integers(batch.mask.sum(axis=1)))
        return steps * batch.size / (time.perf_counter() - started)

    return rate


def _pettingzoo_rate(game: str) -> Callable[[], float]:
    table = env(game)

    def rate() -> float:
        started, moves = time.perf_counter(), 0
        while moves < 2_000:
            table.reset()
            for _ in table.agent_iter():
                seen, _, is_over, *_ = table.last()
                table.step(None if is_over else random.randrange(seen["action_mask"].sum()))
                moves += not is_over
        return moves / (time.perf_counter() - started)

    return rate


def _open_spiel_rate(name: str) -> Callable[[], float]:
    import pyspiel

    game = pyspiel.load_game(name)

    def rate() -> float:
        started, moves = time.perf_counter(), 0
        while moves < 20_000:
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    state.observation_tensor()
                    moves += 1
                state.apply_action(random.choice(state.legal_actions()))
        return moves / (time.perf_counter() - started)

    return rate


def whole_commands(install: Install, steps: Sequence[tuple[str, str]], title: str) -> None:
    """Prints a row for each command and state. A step without a state only warms the cache."""

    def rows() -> Iterator[Row]:
        for command, state in steps:
            seconds, megabytes = install.run(command)
            if state:
                yield [f"`{command}`", state, f"{seconds:.2f}", f"{megabytes:.0f}"]

    print_table(title, ["command", "state", "seconds", "peak MB"], rows())


def start_up(scratch: Path) -> None:
    install = Install(ROOT, scratch / "now")
    simcards.new_policy("maija", install.folder / "mine.py")
    small = "--games 1000 --no-plots"
    advise = "advise maija --hand QS,3S,9H,4C,KD --attack 5H,8H --trump clubs --stock 7 --players 3"
    steps = [
        ("--help", "any"),
        (f"simulate maija greedy {small}", "nothing compiled"),
        (f"simulate maija greedy {small}", "compiled"),
        (f"simulate maija mine.py {small}", "a new policy"),
        (f"simulate maija search {small.replace('1000', '1')}", "a new policy"),
        (f"simulate maija master {small}", "a new policy"),
        (f"simulate maija master {small}", "compiled"),
        (advise, ""),
        (advise, "compiled"),
    ]
    whole_commands(install, steps, "Whole commands")


def long_runs(scratch: Path) -> None:
    steps = [(f"simulate maija greedy --games {games}", "compiled" * (games != 1)) for games in (1, "10M", "200M")]
    whole_commands(Install(ROOT, scratch / "now"), steps, "Long runs")


def forking(scratch: Path) -> None:
    install, games = Install(ROOT, scratch / "now"), 40_000
    (install.folder / "arm.txt").write_text(f"play like master\n{THEORY}\n", encoding="utf-8")
    calls = [
        functools.partial(install.cpu_seconds, "theory", "maija", THEORY, player="master", games=games),
        functools.partial(install.cpu_seconds, "simulate", "maija", ["arm.txt", *["master"] * 3], games=games),
        functools.partial(install.cpu_seconds, "simulate", "maija", "master", games=games),
    ]
    theory, arm, baseline = (1 / rate for rate in best_rates(*map(_per_second, calls)))
    rows = [
        ["both arms, game for game", f"{(arm + baseline) / theory:.1f}"],
        ["the same, with one game of the baseline serving four seats", f"{(arm + baseline / 4) / theory:.1f}"],
    ]
    print_table(f"`theory` with master: {THEORY}", ["instead of simulating", "times as fast"], rows)


def _per_second(seconds: Callable[[], float]) -> Callable[[], float]:
    return lambda: 1 / seconds()


def against_commit(commit: str, scratch: Path) -> None:
    """Prints how many times as fast some calls and commands are as at another commit."""
    sources = {"then": extract(commit, scratch / "source"), "now": ROOT}

    def installs(name: str, only_avx2: bool = False) -> list[Install]:
        return [Install(source, scratch / f"{name} {when}", only_avx2) for when, source in sources.items()]

    def row(title: str, then: float, now: float) -> Row:
        return [title, f"{then:.2f}", f"{now:.2f}", f"{then / now:.2f}"]

    def call(pair: list[Install], name: str, *arguments: str, note: str = "", **options: int) -> Row:
        calls = [functools.partial(each.cpu_seconds, name, *arguments, **options) for each in pair]
        words = " ".join([name, *arguments, *(f"--{option} {value}" for option, value in options.items())])
        return row(f"`{words}`{note}", *(1 / rate for rate in best_rates(*map(_per_second, calls))))

    def calls() -> Iterator[Row]:
        usual, narrow = installs("usual"), installs("narrow", only_avx2=True)
        for game in GAMES:
            yield call(usual, "simulate", game, "greedy", games=ROUND_GAMES)
        for players in (2, 4):
            yield call(usual, "simulate", "maija", "master", players=players, games=20_000)
            if has_wide_vectors():
                yield call(narrow, "simulate", "maija", "master", note=", AVX2 only", players=players, games=20_000)
        yield call(usual, "compare", "maija", "hider", "greedy", games=ROUND_GAMES)
        yield call(usual, "compare", "maija", "master:never_early=true", "master", games=40_000)

    def commands() -> Iterator[Row]:
        pair = installs("commands")
        for state in ("nothing compiled", "compiled"):
            yield row(f"`ask hide-maija`, {state}", *(each.run("ask hide-maija")[0] for each in pair))
        for called in ("master", "search"):
            for each in pair:
                each.run(f"simulate maija {called} --games 1 --no-plots")
                (each.folder / "caller.py").write_text(CALLER.format(called), encoding="utf-8")
            seconds = (each.run("simulate maija caller.py --games 1 --no-plots")[0] for each in pair)
            yield row(f"the first game of a new policy that calls `{called}`", *seconds)

    def steps() -> Iterator[Row]:
        pair = installs("steps")
        for game, name in itertools.product(GAMES, STEPS):
            rates = (functools.partial(each.moves_a_second, game, STEPS[name]) for each in pair)
            then, now = best_rates(*rates, rounds=3)
            yield [name, game, f"{then:,.0f}", f"{now:,.0f}", f"{now / then:.1f}"]

    print_table("Moves a second from Python", ["at each move", "game", commit, "now", "times as fast"], steps())
    print_table("CPU seconds", ["call", commit, "now", "times as fast"], calls())
    print_table("Seconds on all cores", ["command", commit, "now", "times as fast"], commands())


PARTS = {
    "c": against_c,
    "strong": strong_players,
    "master": master,
    "forking": forking,
    "uncompiled": uncompiled,
    "rows": rows_of_games,
    "stepping": stepping,
    "open-spiel": against_open_spiel,
    "start-up": start_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[*PARTS, "long-runs"], help="default: all but long-runs")
    parser.add_argument("--against", metavar="COMMIT", help="also time this commit side by side")
    arguments = parser.parse_args()
    parts = [{**PARTS, "long-runs": long_runs}[name] for name in arguments.only or PARTS]
    if arguments.against:
        parts.append(functools.partial(against_commit, arguments.against))
    print(f"simcards {simcards.__version__}, Python {platform.python_version()}, {platform.machine()}")
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))


if __name__ == "__main__":
    main()
