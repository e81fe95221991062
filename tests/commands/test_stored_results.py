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
        for old, new in zip(rows, printed["tables"][table], strict=True):
            assert {column: new[column] for column in old} == old
    assert printed["answer"].startswith("\n\n".join([stored["lead"], *stored["details"]]))
    assert printed["answer"].count(stored["lead"]) == 1
    loaded = simcards.load("run")
    assert loaded.answer == printed["answer"]
    assert {file.stem for file in Path("run").glob("*.svg")} == set(loaded.charts)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_without_results_says_how_to_resume(cli, name):
    shutil.copytree(SAMPLES / name, "run", ignore=shutil.ignore_patterns("result.json"))
    assert "Resume it: simcards " in cli("plot run").err


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace('"seed": ', '"sead": '),
        lambda text: text.replace('"warnings": [', '"warnings": [7'),
        lambda text: text.replace('"never_differed": false', '"never_differed": "no"'),
        lambda text: text.replace('"ci_low": ', '"extra": 1, "ci_low": '),
        lambda text: "[" * 1_000_000,
    ],
    ids=["key", "type", "cell", "column", "deep"],
)
def test_a_damaged_result_is_named(cli, damage):
    file = Path(shutil.copytree(SAMPLES / "run-format-3", "run"), "result.json")
    file.write_text(damage(file.read_text(encoding="utf-8")), encoding="utf-8")
    code, _, err = cli("plot run")
    assert code == 2
    assert "result.json is damaged" in err


def test_a_question_of_format_1_shows_each_finding_once_and_its_caveats_last():
    result = simcards.load(SAMPLES / "ask-format-1")
    text = " ".join(str(result).split())
    for finding in result.tables["sections"].finding:
        assert text.count(finding) == 1
    assert text.index("Cautions") > text.index(result.tables["sections"].finding.iloc[-1])


def test_a_result_saves_itself_but_over_nothing_else():
    result, other = (simcards.compare("maija", "hider", "greedy", games=games) for games in (300, 400))
    assert result.save("kept") == result.save("kept") == Path("kept")
    with pytest.raises(simcards.InputError, match="could overwrite"):
        other.save("kept")
    assert simcards.load("kept").answer == result.answer
    assert Path("kept/report.html").exists()


def test_every_row_with_rules_has_a_label_that_pandas_keeps():
    simcards.simulate("maija", "greedy", games=20, out="run", plots=False)
    for file in Path("run").glob("*.csv"):
        assert set(pd.read_csv(file).rules_label) == {"default"}
    result = simcards.compare("maija", "hider", "greedy", rules={"hand": 6}, games=4)
    assert result.tables["effects"].rules_label[0] == "hand=6"
