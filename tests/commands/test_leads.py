"""A question's lead, on rows that are made up."""

import pytest

from simcards.commands.ask.caveats import turning_points
from simcards.commands.ask.file import find_question
from simcards.commands.ask.lead import lead
from simcards.commands.ask.rows import SectionEffect
from simcards.report.measure import Measure
from simcards.report.rows import Tables

QUESTION = find_question("hide-maija")
OUTCOMES = {"+": ("helps", 0.04), "-": ("hurts", -0.04), "=": ("no-difference", 0.0), "?": ("undecided", 0.0)}
TITLES = {
    "strong": "A strong player among strong players",
    "middling": "A middling player",
    "beginner": "A beginner",
    "strong_last": "Her as the last card",
    "beginner_last": "Her as a beginner's last card",
}


def row(section, field, players, sign):
    verdict, gain = OUTCOMES[sign]
    return SectionEffect(
        setup=section.game.setup(players),
        field=field,
        policy=section.policies[0],
        baseline=section.baseline,
        effect=Measure(gain, gain - 0.01, gain + 0.01),
        verdict=verdict,
        verdict_low=gain - 0.01,
        verdict_high=gain + 0.01,
        never_differed=False,
        policy_rate=Measure(0.75 + gain),
        baseline_rate=Measure(0.75),
        par=0.75,
        endings={},
        games=1_000,
        deals=250,
        section=section.title,
        headline=section.headline,
    )


def made_up(**signs):
    """Each section has a word for each of its fields, with a sign for each table size from two up."""
    sections = {each.title: each for each in QUESTION.sections}
    return Tables(
        [
            row(sections[TITLES[name]], field, players, sign)
            for name, words in signs.items()
            for field, word in zip(sections[TITLES[name]].fields, words.split(), strict=False)
            for players, sign in enumerate(word, 2)
        ]
    )


def lead_of(**signs):
    return lead(QUESTION, QUESTION.sections, made_up(**signs))


@pytest.mark.parametrize(
    ("strong", "middling", "beginner", "opening"),
    [
        ("+++++", "+++++", "++++?", "Yes."),
        ("+++++", "+++++ -++++", "+++++", "Mostly."),
        ("+++++", "-----", "+++++", "It depends."),
        ("+++++", "+++++", "=====", "It depends."),
        ("+++++", "?????", "+++++", "Sometimes."),
        ("+++++", "-----", "-----", "Mostly not."),
        ("-----", "+++++", "+++++", "It depends."),
        ("--===", "-----", "-----", "No."),
        ("?????", "?????", "?????", "It is too close to call."),
    ],
)
def test_yes_or_no_speaks_for_every_player(strong, middling, beginner, opening):
    assert lead_of(strong=strong, middling=middling, beginner=beginner).startswith(f"{opening} ")


def test_advice_is_given_to_all_where_it_serves_all():
    assert lead_of(strong="+++++", middling="+++++", beginner="+++++") == (
        "Yes. Hold Maija while the stock lasts: at a table of four strong players, "
        "you lose 21 games in 100 instead of 25."
    )


def test_where_players_differ_each_has_a_sentence():
    assert lead_of(strong="-+-??", middling="-?--- ?-?-=", beginner="++?-- +----", strong_last="-----") == (
        "Mostly not. For a strong player, holding Maija while the stock lasts can help with 3 players, "
        "but more often hurts. "
        "For a middling player, it mostly hurts. For a beginner, it mostly hurts, but can help with 2 or 3 players. "
        "Never keep her as your last card."
    )


def test_a_player_who_is_hurt_against_some_opponents_only_is_named():
    text = lead_of(strong="+++++", middling="+++++ --+++", beginner="+++++ --+++")
    assert text.endswith("For a middling player or a beginner, it mostly helps, but can hurt with 2 or 3 players.")


def test_a_player_who_is_helped_as_often_as_hurt_has_both_table_sizes():
    text = lead_of(strong="+++++", middling="-+???")
    assert text.endswith("For a middling player, it can help with 3 players and can hurt with 2 players.")


def test_a_player_who_gains_nothing_gets_no_advice():
    text = lead_of(strong="+++++", middling="=====")
    assert "Hold Maija" not in text
    assert text.endswith("For a middling player, it makes no difference with 2 to 6 players.")


def test_a_warning_must_hold_for_every_player():
    assert "Never keep her" in lead_of(strong="+++++", strong_last="-----", beginner_last="-----")
    assert "Never keep her" not in lead_of(strong="+++++", strong_last="-----", beginner_last="--+--")


def test_the_words_under_the_lead_name_every_player_who_should_do_otherwise():
    told = list(turning_points(QUESTION.sections, made_up(strong="+++++", middling="-++++", beginner="++++-")))
    assert "For a middling player, it hurts with 2 players." in told
    assert "For a beginner, it hurts with 6 players." in told
