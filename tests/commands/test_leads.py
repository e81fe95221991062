"""A question's words and its chart, on rows that are made up."""

from dataclasses import replace
from pathlib import Path

import pytest

from simcards.commands.ask.file import find_question, read_question
from simcards.commands.ask.grid import Grid
from simcards.commands.ask.kinds.sweep import chance_ahead
from simcards.commands.ask.lead import conclude
from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import Tip
from simcards.commands.effects import SKILLS, Effect, effects_chart, effects_table
from simcards.games import find_game
from simcards.report.measure import Measure
from simcards.report.rows import Tables
from simcards.report.wording import share_of, share_span

QUESTION = find_question("hide-maija")
SECTIONS = {each.title: each for each in QUESTION.sections}
MAIN = QUESTION.sections[0]
OUTCOMES = {"+": ("helps", 0.04), "-": ("hurts", -0.04), "=": ("no-difference", 0.0), "?": ("undecided", 0.0)}


def effect(section, field, players, sign, gain=None, reach=0.01, **changed):
    verdict, usual = OUTCOMES[sign]
    gain = usual if gain is None else gain
    made_up = Effect(
        section.game.setup(players, section.rules),
        field,
        section.policies[0],
        section.baseline,
        Measure(gain, gain - reach, gain + reach),
        verdict,
        gain - reach,
        gain + reach,
        never_differed=False,
        policy_rate=Measure(0.75 + gain, 0.74 + gain, 0.76 + gain),
        baseline_rate=Measure(0.75, 0.74, 0.76),
        par=0.75,
        endings={},
        games=1_000,
        deals=250,
    )
    return replace(made_up, **changed)


def row(section, field, players, sign, **changed):
    return section.labelled(effect(section, field, players, sign, **changed))


def levels(words, section=MAIN, **changed):
    """Returns a section's rows. There is a word for each level of skill, with a sign for each size from two up."""
    return [
        replace(row(section, player, players, sign, **changed), player=player, who=who)
        for (player, who), word in zip(SKILLS.items(), words.split(), strict=False)
        for players, sign in enumerate(word, 2)
    ]


def answer(question, *rows):
    return conclude(question, question.sections, Tables(rows))


def lead_of(words, **changed):
    return answer(QUESTION, *levels(words, **changed)).lead


@pytest.mark.parametrize(
    ("words", "opening"),
    [
        ("++++? +++++ +++++", "Yes."),
        ("+++++ -++++ +++++", "Usually."),
        ("----- ===== +++++", "Only for a strong player."),
        ("+++++ ????? +++++", "Only for a beginner or a strong player."),
        ("++--- +++++ +++++", "It depends."),
        ("++??? ????? +????", "Sometimes."),
        ("++=-- -=--- -+===", "Usually not."),
        ("--=== ----- -----", "No."),
        ("????? -???? ?????", "Probably not."),
        ("????? ????? ?????", "It is too close to call."),
    ],
)
def test_a_yes_has_to_hold_for_every_player(words, opening):
    assert lead_of(words).startswith(f"{opening} Holding Maija back ")


def test_a_plain_gain_is_given_with_an_ordinary_players_two_results():
    assert lead_of("+++++ +++++ +++++") == (
        "Yes. Holding Maija back gains 4.0 games in 100. "
        "At a table of four, a beginner loses 21 games in 100 instead of 25."
    )


def test_a_grid_that_disagrees_is_put_as_its_two_ends():
    rows = levels("++=-- -=--- -+===")
    rows[0], rows[7] = (replace(rows[at], effect=Measure(gain)) for at, gain in ((0, 0.052), (7, -0.061)))
    assert answer(QUESTION, *rows).lead == (
        "Usually not. Holding Maija back can gain 5.2 games in 100, or cost 6.1. "
        "It does best for a beginner with two players, and worst for a middling player with four players."
    )


def test_what_is_surely_small_hardly_matters_even_if_it_helps():
    assert lead_of("+++ +++ +++", gain=0.005, reach=0.001).startswith("It hardly matters. Holding Maija back is worth")
    assert lead_of("+++ +++ +++", gain=0.005, reach=0.006).startswith("Yes.")


def test_the_chart_has_a_bar_for_each_level_at_each_table_size_and_its_title_has_their_figures():
    chart = Grid(levels("++=-- -=--- -+==?")).chart("effects", "playing her at once")
    assert chart.plot.categories == [f"{size} players" for size in range(2, 7)]
    assert list(chart.plot.series) == list(SKILLS.values())
    beginner = chart.plot.series["a beginner"]
    assert [(each.note, each.is_pale) for each in beginner[1:4]] == [("+4.0", False), ("0.0", True), ("-4.0", False)]
    assert chart.title == "Holding Maija back can gain 4.0 games in 100, or cost 4.0"
    assert chart.subtitle.startswith("Compared with playing her at once. Each player is among its equals.")


def test_two_bars_count_maija_in_games_lost():
    chart = Grid(levels("+ -")).two_bars("bars", "playing her at once")
    assert chart.title == "Holding Maija back: a beginner loses 21.0 games in 100, not 25.0"
    assert [(bar.label, bar.note) for bar in chart.plot.panels["a middling player"]] == [
        ("holding Maija back", "29.0"),
        ("playing her at once", "25.0"),
    ]


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        (
            "+++ +++ +++",
            "that gains 4.0 games in 100 for a beginner, 4.0 for a middling player and 4.0 for a strong player.",
        ),
        (
            "++- --- ===",
            "With 4 players it can hurt. It hurts a middling player. It is no clear help to a strong player.",
        ),
        ("+++ +?= ===", "It seldom helps a middling player or a strong player."),
    ],
)
def test_a_rule_is_recommended_only_to_those_whom_it_helps(words, ending):
    section = next(each for each in QUESTION.sections if each.kind == "advice")
    told = section.finding(Tables(levels(words, section)))
    assert told.startswith("What to do with 2 to 4 players: ")
    assert told.endswith(ending)
    assert "doesn't clearly help" in section.finding(Tables(levels("+?? --- ???", section)))


@pytest.mark.parametrize(
    ("sign", "told", "is_shown"),
    [
        ("+", "That bears the main result out.", False),
        ("?", "Nothing here reverses the main result.", False),
        ("-", "That reverses the main result for a grandmaster with four players.", True),
    ],
)
def test_a_check_is_set_against_the_strong_players_result(sign, told, is_shown):
    check = SECTIONS["Looking ahead"]
    rows = [*levels("--- --- --+"), row(check, "master", 4, sign)]
    assert check.finding(Tables(rows)).endswith(told)
    assert ('"Looking ahead"' in " ".join(answer(QUESTION, *rows).details)) == is_shown


ADVICE = 'if_helps = "hide her"\nif_hurts = "play her"'
HIDING = 'policies = "hider"\nbaseline = "greedy"\n'


def question_of(top, *sections):
    """Returns a question on Musta Maija, and then each of its sections."""
    tables = "".join(f'\n[[section]]\ngame = "maija"\n{each}\n' for each in sections)
    Path("mine.toml").write_text(f"format = 1\n{top}\n{tables}")
    question = read_question(Path("mine.toml"))
    return question, *question.sections


@pytest.mark.parametrize(("signs", "advice"), [("++", ["Hide her."]), ("--", ["Play her."]), ("+-", []), ("??", [])])
def test_a_files_advice_is_given_only_where_it_holds_throughout(signs, advice):
    question, section = question_of(ADVICE, HIDING)
    lead = answer(question, *(row(section, "greedy", size, sign) for size, sign in enumerate(signs, 2))).lead
    assert [each for each in ("Hide her.", "Play her.") if each in lead] == advice


def test_a_file_says_which_verdict_is_a_yes():
    question, section = question_of('yes_if = "Hurts"', HIDING)
    assert answer(question, row(section, "greedy", 2, "-")).lead.startswith(
        "Yes. Playing hider instead of greedy costs"
    )


def test_choices_that_a_lead_has_no_room_for_follow_it():
    question, section = question_of("", HIDING)
    policies = ["hider", "saver", "cautious", "aggressive", "random", "expert"]
    lead, [more], _ = answer(question, *(row(section, "greedy", 2, "+", policy=name) for name in policies))
    assert len(lead.split()) <= 50
    assert lead.startswith("Playing hider ")
    assert "Playing expert " in more


def test_choices_that_disagree_get_no_yes():
    question, section = question_of('yes_if = "helps"', HIDING.replace('"hider"', '["hider", "random"]'))
    lead = answer(question, row(section, "greedy", 2, "+"), row(section, "greedy", 2, "-", policy="random")).lead
    assert lead.startswith("It depends.")


def test_stalemates_are_a_caution_where_they_outnumber_the_effect():
    question, section = question_of(ADVICE, HIDING)

    def told(rate):
        return " ".join(answer(question, row(section, "greedy", 3, "+", endings={"stalemate": rate})).caveats)

    assert "That share reaches 5.0% with three players." in told(0.05)
    assert told(0.03) == ""


def test_an_effect_is_given_as_a_share_of_a_yardstick():
    question, part, whole = question_of("", HIDING, HIDING.replace("hider", "expert") + "yardstick = true")
    lead = answer(question, row(part, "greedy", 2, "+"), row(whole, "greedy", 2, "+", gain=0.16)).lead
    assert "That is about 25% of the yardstick." in lead


def test_a_tip_that_hurts_against_other_opponents_says_so():
    question = find_question("maija-tips")
    section = question.sections[0]
    rows = [replace(row(section, *each), parameter="hold") for each in [("expert", 3, "+"), ("master", 3, "-")]]
    tip = Tip(
        **vars(effect(section, "expert", 3, "+")), section=section.title, rank=1, parameter="hold", tip="Hold her."
    )
    lead = answer(question, *rows, tip).lead
    assert lead.startswith("With 3 players, above all: hold her. But that hurts against strong players.")
    tables = Tables([*rows, tip])
    [text_table] = ShownSection.brief([ShownSection.of(section, tables)], tables)
    assert "Hold her. (Hurts against strong players.)" in repr(text_table)


def test_a_close_call_whose_interval_misses_zero_says_why():
    close, wide = (effect(MAIN, "greedy", 2, "?", gain=gain) for gain in (0.011, 0.009))
    assert "misses zero" in effects_table([close]).note
    assert "misses zero" in effects_chart("", "", "", [close]).subtitle
    assert effects_table([wide]).note == ""


def test_a_rare_event_is_one_in_so_many():
    assert [share_of(rate, "deal") for rate in (0.00008, 0.0081, 0.042, 0)] == [
        "1 deal in 12,000",
        "1 deal in 120",
        "4.2% of deals",
        "no deal",
    ]
    assert share_span([0.02, 0.5, 0.3], "game") == "2.0% to 50.0% of games"


def test_the_chance_of_an_evening_follows_from_single_games():
    maija, sedma = find_game("maija"), find_game("sedma")
    assert chance_ahead(maija.setup(4), 0.75, 9) == pytest.approx(0.5)
    assert chance_ahead(maija.setup(4), 1.0, 1) == pytest.approx(1 / 3 + 2 / 3 / 2)
    for game in (maija, sedma):
        assert chance_ahead(game.setup(2), 0.6, 3) == pytest.approx(0.6**3 + 3 * 0.6**2 * 0.4)
