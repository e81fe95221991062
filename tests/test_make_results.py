"""The script that publishes the findings."""

import runpy
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "scripts" / "make_results.py"


@pytest.fixture
def make(monkeypatch):
    def call(*names):
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), *names, "--games", "20", "--out", "out"])
        runpy.run_path(str(SCRIPT), run_name="__main__")

    return call


def published():
    return {str(path): path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_only_the_named_are_made_and_the_index_keeps_the_others(make):
    make("partner-signals")
    make("sedma-tips")
    assert sorted(path.name for path in Path("out").iterdir()) == ["README.md", "partner-signals", "sedma-tips"]
    assert "(partner-signals/README.md)" in Path("out/README.md").read_text(encoding="utf-8")


def test_a_folder_stays_until_its_successor_is_complete(make, monkeypatch):
    def fail(*arguments, **options):
        raise OSError("the disk is full")

    make("partner-signals")
    before = published()
    monkeypatch.setattr("PIL.Image.Image.quantize", fail)
    with pytest.raises(OSError, match="the disk is full"):
        make("partner-signals")
    assert published() == before


def test_an_unknown_name_is_refused(make, capsys):
    with pytest.raises(SystemExit):
        make("hide-maja")
    assert "there is no hide-maja" in capsys.readouterr().err
