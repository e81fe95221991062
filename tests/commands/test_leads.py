"""A question's lead, on rows that are made up."""

from pathlib import Path

import pytest

from simcards.commands.ask.file import find_question, read_question
from simcards.commands.ask.lead import lead
from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import SectionBest, SectionEffect, Tip
from simcards.commands.ask.topics import caveats, turning_points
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


def effect(section, field, players, sign, gain=None, **changed):
    """Returns the columns of an Effect."""
    verdict, usual = OUTCOMES[sign]
    gain = usual if gain is None else gain
    return {
        "setup": section.game.setup(players, section.rules),
        "field": field,
        "policy": section.policies[0],
        "baseline": section.baseline,
        "effect": Measure(gain, gain - 0.01, gain + 0.01),
        "verdict": verdict,
        "verdict_low": gain - 0.01,
        "verdict_high": gain + 0.01,
        "never_differed": False,
        "policy_rate": Measure(0.75 + gain),
        "baseline_rate": Measure(0.75),
        "par": 0.75,
        "endings": {},
        "games": 1_000,
        "deals": 250,
    } | changed


def row(section, field, players, sign, **changed):
    columns = effect(section, field, players, sign, **changed)
    return SectionEffect(**columns, section=section.title, headline=section.headline)


def made_up(**signs):
    """Returns rows of hide-maija. A section has a word for each field, with a sign for each size from two up."""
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


ADVICE = 'if_helps = "hide her"\nif_hurts = "play her"'
HIDING = 'policies = "hider"\nbaseline = "greedy"\n'


def question_of(top, *sections):
    """Returns a question on Musta Maija, and then each of its sections."""
    tables = "".join(f'\n[[section]]\ngame = "maija"\n{each}\n' for each in sections)
    Path("mine.toml").write_text(f"format = 1\n{top}\n{tables}")
    question = read_question(Path("mine.toml"))
    return question, *question.sections


def lead_on(question, *rows):
    return lead(question, question.sections, Tables(rows))


def turns_of(question, *rows):
    return list(turning_points(question.sections, Tables(rows)))


@pytest.mark.parametrize(
    ("two", "five", "ending"),
    [
        ("+", "-", "With 5 players, play her."),
        ("-", "+", "With 5 players, hide her."),
        ("?", "?", "is too close to call with 2 or 5 players."),
    ],
)
def test_the_advice_follows_the_verdicts(two, five, ending):
    question, section = question_of(ADVICE, HIDING)
    assert lead_on(question, row(section, "greedy", 2, two), row(section, "greedy", 5, five)).endswith(ending)


@pytest.mark.parametrize(
    ("yes_if", "signs", "gain", "opening"),
    [
        ("helps", "+", None, "Yes. With 2 players, hide"),
        ("helps", "-", None, "No. With 2 players, play"),
        ("Hurts", "-", -0.02, "Yes, a little."),
        ("helps", "+-", None, "It depends."),
    ],
)
def test_a_lead_starts_with_yes_or_no_where_the_file_says_which_is_which(yes_if, signs, gain, opening):
    question, section = question_of(f'{ADVICE}\nyes_if = "{yes_if}"', HIDING)
    rows = [row(section, "greedy", players, sign, gain=gain) for players, sign in enumerate(signs, 2)]
    assert lead_on(question, *rows).startswith(opening)


def test_advice_that_is_too_long_gives_way_to_the_verdicts():
    question, section = question_of(ADVICE.replace("hide her", "hide her " * 30), HIDING)
    text = lead_on(question, row(section, "greedy", 2, "+"), row(section, "greedy", 5, "-"))
    assert text.startswith("Playing hider instead of greedy helps with 2 players and hurts with 5 players.")


def test_choices_that_a_lead_has_no_room_for_are_counted_and_left_to_the_page():
    question, section = question_of(ADVICE, HIDING)
    policies = ["hider", "saver", "cautious", "aggressive", "random"]
    rows = [row(section, "greedy", *each, policy=name) for name in policies for each in [(2, "+"), (5, "-")]]
    text = lead_on(question, *rows)
    assert len(text.split()) <= 50
    assert text.startswith("Playing hider ")
    assert text.endswith("The page has 2 more.")
    assert "playing random" in section.finding(Tables(rows))


def test_choices_that_disagree_get_no_yes():
    both = HIDING.replace('"hider"', '["hider", "random"]') + 'subject = "caution"'
    question, section = question_of('yes_if = "helps"', both)
    text = lead_on(question, row(section, "greedy", 2, "+"), row(section, "greedy", 2, "-", policy="random"))
    assert text.startswith("It depends. Caution (hider) helps")


@pytest.mark.parametrize(
    ("sign", "told"), [("+", ["The answer is not reversed by the opponents' skill with 2 players."]), ("?", [])]
)
def test_nothing_is_said_to_hold_for_all_opponents_without_clear_verdicts(sign, told):
    question, section = question_of(ADVICE, HIDING)
    assert turns_of(question, row(section, "greedy", 2, "+"), row(section, "hider", 2, sign)) == told


def test_the_answer_says_whose_skill_it_turns_on():
    sections = [f'{HIDING}subject = "hiding"\nplayer = "{player}"' for player in ("a counter", "a beginner")]
    question, counter, beginner = question_of("", *sections)
    rows = row(counter, "expert", 2, "-"), row(beginner, "expert", 2, "+")
    assert lead_on(question, *rows).endswith("For a beginner, it helps with 2 players.")
    assert "The answer turns on your own skill with 2 players." in turns_of(question, *rows)


def test_the_answer_says_whether_other_rules_change_it():
    question, usual, other = question_of(ADVICE, HIDING, f"{HIDING}rules = {{ hand = 6 }}\nheadline = false")
    told = turns_of(question, row(usual, "greedy", 2, "+"), row(other, "greedy", 2, "+"))
    assert told == ["Under hand=6, the answer is the same with 2 players."]


def test_stalemates_are_a_caveat_where_they_outnumber_the_effect():
    question, section = question_of(ADVICE, HIDING)

    def told(rate):
        rows = [row(section, "greedy", 3, "+", endings={"stalemate": rate})]
        return " ".join(caveats(question.sections, Tables(rows)))

    assert told(0.05).startswith("Stalemates outnumber the effect")
    assert told(0.03) == ""


def test_a_lead_gives_no_advice_that_its_own_sweep_beats():
    varying = (
        'kind = "sweep"\npolicies = "greedy"\nvary = "hide_until=0,4"\nadvice = "wait for {value}"\nheadline = false'
    )
    question, section, sweep = question_of(ADVICE, HIDING, varying)

    def lead_where_the_best_gains(gain):
        columns = effect(section, "greedy", 2, "+", gain)
        best = SectionBest(**columns, section=sweep.title, parameter="hide_until", value=4)
        return lead_on(question, row(section, "greedy", 2, "+"), row(sweep, "greedy", 2, "+"), best)

    assert "With 2 players, hide her" in lead_where_the_best_gains(0.05)
    assert "with 2 players, wait for 4" in lead_where_the_best_gains(0.08)


def test_an_effect_is_given_as_a_share_of_a_yardstick():
    question, part, whole = question_of(ADVICE, HIDING, HIDING.replace("hider", "expert") + "yardstick = true")
    text = lead_on(question, row(part, "greedy", 2, "+"), row(whole, "greedy", 2, "+", gain=0.16))
    assert "That is about 25% of the yardstick." in text


def test_a_tip_that_hurts_against_other_opponents_says_so():
    question = find_question("maija-tips")
    section = question.sections[0]
    rows = [row(section, *each, parameter="hold") for each in [("expert", 3, "+"), ("master", 3, "-")]]
    tip = Tip(**effect(section, "expert", 3, "+"), section=section.title, rank=1, parameter="hold", tip="Hold her.")
    text = lead_on(question, *rows, tip)
    assert text.startswith("With 3 players, above all: hold her. But that hurts against strong players.")
    tables = Tables([*rows, tip])
    [text_table] = ShownSection.brief([ShownSection.of(section, tables)], tables)
    assert "Hold her. (Hurts against master.)" in repr(text_table)
