"""What a release saved opens whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from tables import SAMPLES

import simcards

RUNS = sorted(folder.name for folder in SAMPLES.iterdir() if folder.is_dir())


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_keeps_its_tables_and_its_answer(cli, name):
    shutil.copytree(SAMPLES / name, "run")
    stored = json.loads(Path("run/result.json").read_text(encoding="utf-8"))
    printed = cli("plot run --format json").json
    assert list(printed["tables"]) == list(stored["tables"])
    for table, rows in stored["tables"].items():
        assert all(old.items() <= new.items() for old, new in zip(rows, printed["tables"][table], strict=True))
    assert printed["answer"].startswith("\n\n".join([stored["lead"], *stored["details"]]))
    assert printed["answer"].count(stored["lead"]) == 1
    assert simcards.load("run").answer == printed["answer"]
    assert all(Path("run", f"{chart}.svg").exists() for chart in simcards.load("run").charts)


def test_a_question_of_format_1_shows_each_finding_once_and_its_caveats_last():
    result = simcards.load(SAMPLES / "ask-format-1")
    text = " ".join(str(result).split())
    assert all(text.count(finding) == 1 for finding in result.tables["sections"].finding)
    assert text.index("Where the answer changes") > text.index(result.tables["sections"].finding.iloc[-1])


def test_a_result_saves_itself_but_over_nothing_else():
    result, other = (simcards.compare("maija", "hider", "greedy", games=games) for games in (300, 400))
    assert result.save("kept") == result.save("kept") == Path("kept")
    with pytest.raises(simcards.InputError, match="could overwrite"):
        other.save("kept")
    assert simcards.load("kept").answer == result.answer
    assert Path("kept/report.html").exists()


def test_every_row_with_rules_has_a_label_that_pandas_keeps():
    simcards.simulate("maija", "greedy", games=20, out="run", plots=False)
    assert all(set(pd.read_csv(file).rules_label) == {"default"} for file in Path("run").glob("*.csv"))
    assert (
        simcards.compare("maija", "hider", "greedy", rules={"hand": 6}, games=4).tables["effects"].rules_label[0]
        == "hand=6"
    )
