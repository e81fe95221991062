"""The script that trains Maija's networks for the race."""

import io
from pathlib import Path

import numpy as np
import pytest

from simcards.games.maija.perception import ACTOR_ROWS


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "scripts")
    module = __import__("train_race")
    for name, value in {"GAMES_A_STEP": 16, "WARM_UP_STEPS": 1, "CHECKPOINT_STEPS": 2, "RATE": 0.05}.items():
        monkeypatch.setattr(module, name, value)
    return module


def actor_in(files):
    return np.concatenate([np.load(io.BytesIO(files[name]))["actor"] for name in ("4", "later-phases")])


def test_only_the_race_is_learned_and_alike_on_any_threads_or_after_an_interruption(script, monkeypatch):
    whole = actor_in(script.train(80, 1, Path("whole.npz")))
    step = script.RaceTrainer.step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(script.RaceTrainer, "step", lambda self, at, steps: step(self, at, steps * (at < 3)))
        script.train(80, 2, Path("parts.npz"))
    assert (actor_in(script.train(80, 2, Path("parts.npz"))) == whole).all()
    is_changed = whole != script.RaceTrainer(1).shipped["4"].actor
    assert is_changed.reshape(-1, ACTOR_ROWS * 64).any(axis=1).tolist() == [False, True, True]
