"""What a release saved opens whole."""

import json
import shutil
from pathlib import Path

import pytest
from tables import SAMPLES

import simcards

RUNS = sorted(folder.name for folder in SAMPLES.iterdir() if folder.is_dir())


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_keeps_its_tables_and_its_answer(cli, name):
    shutil.copytree(SAMPLES / name, "run")
    stored = json.loads(Path("run/result.json").read_text(encoding="utf-8"))
    printed = cli("plot run --format json").json
    assert printed["tables"] == stored["tables"]
    assert printed["answer"].startswith("\n\n".join([stored["lead"], *stored["details"]]))
    assert printed["answer"].count(stored["lead"]) == 1
    assert simcards.load("run").answer == printed["answer"]
    assert all(Path("run", f"{chart}.svg").exists() for chart in simcards.load("run").charts)


def test_a_question_of_format_1_shows_each_finding_once_and_its_caveats_last():
    result = simcards.load(SAMPLES / "ask-format-1")
    text = " ".join(str(result).split())
    assert all(text.count(finding) == 1 for finding in result.tables["sections"].finding)
    assert text.index("Where the answer changes") > text.index(result.tables["sections"].finding.iloc[-1])
