"""Playing some plans while others compile."""

import threading

import pytest

import simcards
from simcards.run import scheduler


def compare(**options):
    return simcards.compare("sedma", "random", "greedy", players="2,3", games=3_000, **options)


def test_a_plan_that_is_ready_plays_while_the_next_compiles(monkeypatch):
    has_played, runner, expected = threading.Event(), scheduler.PlanRunner, compare().tables["effects"]

    def compiling_slowly(plan):
        assert plan.setup.players == 2 or has_played.wait(60)
        return runner(plan)

    monkeypatch.setattr(scheduler, "PlanRunner", compiling_slowly)
    assert compare(progress=lambda played, _: played and has_played.set()).tables["effects"].equals(expected)


def test_an_error_of_the_compiler_ends_the_run(monkeypatch):
    def failing(plan):
        raise simcards.RunError("no room")

    monkeypatch.setattr(scheduler, "PlanRunner", failing)
    with pytest.raises(simcards.RunError, match="no room"):
        compare()
