"""The docs' examples run, their links lead somewhere, and what they publish is today's."""

import csv
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import simcards
from simcards.commands.ask.file import find_question

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STUDIES = ("ask", "check", "compare", "simulate", "sweep", "theory", "tips", "tournament", "train", "tune")


def run_example(cli, line):
    """Runs a command as written, but with few games, one worker and no charts."""
    command, _, file = line.partition(" > ")
    words = shlex.split(command, comments=True)[1:]

    def choose(option, *value):
        start = words.index(option) if option in words else len(words)
        words[start : start + 1 + len(value)] = [option, *value]

    if words[0] == "train" or (words[0] in STUDIES and "--games" not in words):
        choose("--games", "300")
        if words[0] == "tune":
            choose("--trial-games", "100")
        if words[0] == "tips":
            choose("--effort", "0.002")
    if words[0] in STUDIES and words[0] != "check":
        choose("--no-plots")
    choose("--jobs", "1")
    code, out, err = cli("", *words)
    assert code == 0, f"{line}\n{err}"
    assert out, line
    if file:
        Path(file).write_text(out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(cli, page, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("auto\nquit\n"))
    text = page.read_text(encoding="utf-8")
    for language, body in BLOCK.findall(text):
        if named := re.match(r"# (\S+\.(?:py|toml|txt))\n", body):
            Path(named[1]).write_text(body, encoding="utf-8")
            if named[1].startswith("test_"):
                subprocess.run([sys.executable, "-m", "pytest", "-q", named[1]], check=True)
        elif language == "python":
            exec(body, {"__name__": "__main__"})
        elif language == "sh":
            for line in body.replace("python3 scripts/run.py ", "simcards ").splitlines():
                if line.startswith("simcards "):
                    run_example(cli, line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_name_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [name for module in (simcards, simcards.cards, simcards.maija, simcards.sedma) for name in module.__all__]
    assert [name for name in names if not re.search(rf"\b{name}\b", text)] == []


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_the_experts_defaults_are_the_tuners(game):
    with (ROOT / "results" / "tuning" / f"{game}.csv").open() as file:
        tuned = {row["parameter"]: float(row["value"]) for row in csv.DictReader(file)}
    assert len(tuned) > 5
    assert tuned.items() <= getattr(simcards, game).expert.values.items()


def test_the_readme_leads_with_the_published_answer():
    lead, *_ = re.findall(
        r"^\*\*(.*)\*\*$", (ROOT / "results/hide-maija/README.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert lead in " ".join((ROOT / "README.md").read_text(encoding="utf-8").replace("> ", "").split())


@pytest.mark.parametrize("question", ["hide-maija", "feed-partner"])
def test_published_numbers_come_out_again(question):
    published = simcards.load(ROOT / "results" / question).tables["effects"]
    row, section = published.query("players == 4").iloc[0], find_question(question).sections[0]
    sentences = {"sentences": section.sentences, "instead_of": section.instead_of}
    again = simcards.theory(row.game, **sentences, player=row.player, games=int(row.games))
    assert again.tables["effects"].effect[0] == pytest.approx(row.effect)


def test_every_question_is_published_in_under_six_megabytes():
    folders = [*simcards.questions().tables["questions"].question, "tournament-maija", "tournament-sedma"]
    index = (ROOT / "results/README.md").read_text(encoding="utf-8")
    for name in folders:
        assert f"({name}/README.md) | {simcards.load(ROOT / 'results' / name).lead} |" in index
    assert sum(file.stat().st_size for name in folders for file in (ROOT / "results" / name).iterdir()) < 6_000_000


@pytest.mark.parametrize(
    "script", ["benchmark", "make_results", "strength", "train_master", "train_race", "tune_experts"]
)
def test_scripts_start(script):
    assert "usage" in subprocess.check_output([sys.executable, ROOT / "scripts" / f"{script}.py", "--help"], text=True)
