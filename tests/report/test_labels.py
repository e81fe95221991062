"""A label renames a policy, and never a word that is spelled like it."""

from simcards.commands.tournament.rows import Neighbour
from simcards.commands.tune.rows import Generation, TunedEffect
from simcards.games import find_game
from simcards.report.findings import Findings
from simcards.report.look import Look
from simcards.report.measure import Measure
from simcards.report.rows import Tables

SETUP, RATE = find_game("sedma").setup(3), Measure(0.4, 0.3, 0.5)


def labelled(rows, name, **labels):
    findings = Findings("", "", 1, 1, "", Tables(rows))
    return Look.read(labels, labels=labels).applied(findings.all_charts[name], findings)


def test_the_centre_of_the_search_keeps_its_name():
    effect = TunedEffect(SETUP, "search", "a", "b", RATE, "helps", 0.3, 0.5, False, RATE, RATE, 0.3, {}, 9, 9)
    rows = [effect, Generation("sedma", 3, "", 1, 0.1, 0.2, 0.1, 9)]
    assert "centre of the search" in labelled(rows, "progress", search="Haku").plot.lines
    assert "The opponents are Haku." in labelled(rows, "effects", search="Haku").subtitle


def test_both_axes_of_a_square_are_renamed_but_not_its_caption():
    rows = [Neighbour(SETUP, *pair, RATE, 0.3, {}, 9) for pair in (("weak", "seat"), ("seat", "weak"))]
    chart = labelled(rows, "neighbours", weak="A", seat="B")
    assert chart.plot.down == chart.plot.across == ["A", "B"]
    assert chart.subtitle == Neighbour.about
