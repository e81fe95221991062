"""Makes the published findings again: a folder for each question and each game's tournament, and their index."""

import argparse
import functools
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image

import simcards
from simcards.games import NAMES
from simcards.report.result import findings_of
from simcards.report.text import as_markdown, escaped

INTRODUCTION = """\
# Findings

Each answer comes from games between bots, and holds for the players and rules named on its page.
Beginners are `greedy`, middling players `expert`, and strong ones `master`.
`simcards ask NAME --thorough` repeats one, `simcards plot results/NAME` or `simcards.load` opens one, and
`scripts/make_results.py [NAME...]` makes them again with the same numbers.
[tuning/](tuning) has the values that `scripts/tune_experts.py` found for `expert`.

| question | answer |
| --- | --- |
"""


def studies() -> dict[str, Callable[..., simcards.Result]]:
    names = sorted(simcards.questions().tables["questions"].question, key=lambda name: name != "hide-maija")
    found: dict[str, Callable[..., simcards.Result]] = {
        name: functools.partial(simcards.ask, name, thorough=True) for name in names
    }
    for game in NAMES:
        found[f"tournament-{game}"] = functools.partial(
            simcards.tournament, game, players="2,4", mixed=True, games="50k"
        )
    return found


def publish(result: simcards.Result, run: Path, folder: Path) -> None:
    """Replaces the folder only once its successor is complete."""
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    shutil.rmtree(new, ignore_errors=True)
    try:
        write_page(result, run, new)
        if folder.exists():
            shutil.rmtree(old, ignore_errors=True)
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(new, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def write_page(result: simcards.Result, run: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    for file in (*run.glob("*.csv"), run / "result.json"):
        shutil.copy(file, folder)
    for file in run.glob("*.png"):  # a palette takes a third of the room
        Image.open(file).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
            folder / file.name, optimize=True
        )
    tables = ", ".join(f"[{file.name}]({file.name})" for file in sorted(folder.glob("*.csv")))
    page = f"{as_markdown(findings_of(result), with_charts=True)}\nTables: {tables}\n"
    (folder / "README.md").write_text(page, encoding="utf-8")


def write_index(names: Iterable[str], out: Path) -> None:
    """Lists every published folder, whenever it was made."""
    index = INTRODUCTION
    for name in names:
        if (out / name).exists():
            findings = findings_of(simcards.load(out / name))
            index += f"| [{escaped(findings.title)}]({name}/README.md) | {escaped(findings.lead)} |\n"
    new = out / ".README.md.new"
    new.write_text(index, encoding="utf-8")
    new.replace(out / "README.md")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the folders to make; by default, all")
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parent.parent / "results")
    parser.add_argument("--games", help="fewer than the published ones, for a trial")
    parser.add_argument("--runs", type=Path, help="a folder to keep the runs in, so that they can be resumed")
    arguments, known = parser.parse_args(), studies()
    if strangers := [name for name in arguments.names if name not in known]:
        parser.error(f"there is no {strangers[0]}. Choose from {', '.join(known)}.")
    for name in arguments.names or known:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            run = Path(arguments.runs or scratch, name)
            result = known[name](out=run, **({"games": arguments.games} if arguments.games else {}))
            publish(result, run, arguments.out / name)
        write_index(known, arguments.out)
        print(f"{name}: {result.games:,} games, {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
