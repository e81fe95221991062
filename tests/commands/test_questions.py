"""Study files, and the answers put together from their verdicts."""

import contextlib
import functools
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tables import SAMPLES

import simcards
from simcards import Rng
from simcards.commands.ask.file import built_in_questions, find_question, read_question
from simcards.maija import MAIJA
from simcards.players.loading import find_policy

SAMPLE = SAMPLES / "study-format-1.toml"
MINE = """\
format = 1
claim = "Hiding helps."
if_helps = "hide her"
if_hurts = "play her"

[[section]]
game = "maija"
players = [2, 5]
policies = ["hider"]
baseline = "greedy"
games = "40k"
"""


def ask(text, **options):
    Path("mine.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return simcards.ask("mine.toml", **options)


@pytest.mark.parametrize("name", built_in_questions())
def test_every_built_in_question_is_answered_in_plain_words_on_one_screen(cli, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert name in cli("ask").out
    code, out, _ = cli(f"ask {name} --games 300 --no-plots --out run")
    lead = simcards.load("run").lead
    assert (code, len(lead.split()) <= 50, lead[0].isupper()) == (0, True, True)
    assert not re.search(r"[_=]|master|expert|greedy|handbook|points|no short answer", lead)
    assert len(out.splitlines()) <= 22  # the chart and the page have a line each
    assert max(map(len, out.splitlines())) <= 80


def test_a_question_can_be_asked_by_its_title_and_in_detail():
    short, full = (simcards.ask("is it an ADVANTAGE to go first", games=50, details=each) for each in (False, True))
    assert short.command.startswith("simcards ask first-seat")
    assert ("95% interval" in str(short), "95% interval" in str(full)) == (False, True)


def test_the_words_follow_the_verdicts():
    result = ask(MINE)
    two, five = result.tables["effects"].itertuples()
    lost = round(100 * (1 - two.policy_rate))
    assert five.verdict == "hurts"
    assert result.lead == (
        f"With 2 players, hide her: at a table of two against greedy, you lose {lost} games in 100 instead of 50. "
        "With 5 players, play her."
    )
    swapped = MINE.replace('["hider"]', '["greedy"]').replace('baseline = "greedy"', 'baseline = "hider"')
    assert ask(swapped, field="greedy").lead.endswith("With 5 players, hide her.")
    assert "is too close to call with 2 or 5 players" in ask(MINE, games=20).lead


@pytest.mark.parametrize(
    ("verdict", "players", "opening"),
    [
        ("helps", 2, "Yes. With 2 players, hide"),
        ("helps", 5, "No. With 5 players, play"),
        ("hurts", 5, "Yes, a little."),
        ("helps", "2,5", "It depends."),
    ],
)
def test_a_lead_starts_with_yes_or_no_where_the_file_says_which_is_which(verdict, players, opening):
    assert ask(f'yes_if = "{verdict}"\n{MINE}', players=players).lead.startswith(opening)


def test_a_lead_has_at_most_fifty_words_whatever_the_file_says():
    wordy = MINE.replace('"hide her"', f'"{"hide her " * 30}"')
    assert ask(wordy).lead.startswith("Playing hider instead of greedy helps with 2 players and hurts with 5 players.")
    many = ask(
        MINE.replace('"hider"', '"hider", "saver", "cautious", "aggressive", "random"'), players="2-6", games=4_000
    )
    assert len(many.lead.split()) <= 50
    assert re.search(r"^Playing hider .* The page has \d more", many.lead)
    assert all(f"playing {name}" in str(many) for name in ("saver", "random"))


def test_choices_that_disagree_get_no_yes_and_are_named_wherever_they_are_shown():
    result = ask(f'yes_if = "helps"\n{MINE}subject = "caution"'.replace('"hider"', '"hider", "random"'), players=2)
    assert result.lead.startswith("It depends. Caution (hider) helps")
    assert "caution (random)" in str(result)


def test_a_rules_effect_is_not_titled_as_the_policys():
    rule = MINE.replace("hider", "expert") + 'kind = "rule"\nchanges = "hand=3"\nfields = ["greedy", "random"]'
    assert ask(rule, players=2).plot().get_label().startswith("For the gain of expert over greedy, hand=3")


def test_nothing_is_said_to_hold_for_all_opponents_without_clear_verdicts():
    fields = MINE + 'fields = ["greedy", "hider"]'
    assert "not reversed by the opponents' skill with 2 or 5 players" in ask(fields, games="100k").answer
    assert "not reversed" not in ask(fields, games=20).answer


def test_the_answer_says_whose_skill_it_turns_on():
    def section(player, policy, baseline):
        own = f'player = "{player}"\nsubject = "hiding"\nfields = ["expert", "greedy"]\n'
        return MINE[MINE.index("[[section]]") :].replace("hider", policy).replace('"greedy"', f'"{baseline}"') + own

    sections = section("a counter", "expert:hide_until=0", "expert") + section("a beginner", "hider", "greedy")
    result = ask(f"format = 1\n{sections}", players=2, field="expert")
    assert result.tables["effects"].verdict.tolist() == ["hurts", "helps"]
    assert result.lead.endswith("For a beginner, it helps with 2 players.")
    assert "The answer turns on your own skill with 2 players." in result.answer


def test_a_best_value_is_chosen_on_even_deals_and_measured_on_odd_ones():
    sweep = MINE.replace('["hider"]', '["greedy"]') + 'kind = "sweep"\nvary = "hide_until=0,4,30"'
    tables = ask(sweep, players=2, games=400).tables
    [best] = tables["confirmed"].itertuples()

    def gains(value):
        tables = [[f"greedy:hide_until={value}", "greedy"], ["greedy", f"greedy:hide_until={value}"]]
        games = [simcards.replay("maija", table, games=200) for table in tables]
        return [
            (one["result"]["wins"][0] + other["result"]["wins"][1] - 1) / 2 for one, other in zip(*games, strict=True)
        ]

    assert best.value == max((0, 4, 30), key=lambda value: sum(gains(value)[::2]))
    assert (best.effect, best.deals) == (pytest.approx(sum(gains(best.value)[1::2]) / 100), 100)


def test_a_lead_gives_no_advice_that_its_own_sweep_beats():
    sweep = MINE[MINE.index("[[section]]") :].replace('["hider"]', '["greedy"]')
    sweep += 'kind = "sweep"\nvary = "hide_until=0,4"\nadvice = "wait for {value}"\nheadline = false'
    assert "With 2 players, wait for" not in ask(MINE + sweep).lead
    lead = ask(MINE.replace("hider", "greedy:hide_until=-1") + sweep).lead
    assert "wait for" in lead.lower()


@pytest.mark.parametrize(("game", "players"), [("maija", 2), ("maija", 4), ("sedma", 2)])
def test_tips_are_ranked_by_their_gain_over_following_the_others(game, players):
    tables = simcards.ask(f"{game}-tips", players=players, games=4_000).tables
    tips, top = tables["tips"], tables["tips"].iloc[0]
    assert 2 <= len(tips) <= 7
    assert (tips["rank"].tolist(), tips.effect.is_monotonic_decreasing) == (list(range(1, len(tips) + 1)), True)
    again = simcards.compare(
        game, "handbook", f"handbook:{top.parameter}=false", field=top.field, players=players, games=4_000
    )
    assert again.tables["effects"].effect[0] == top.effect
    assert "master" in set(tables["effects"].field)


def test_a_tip_that_hurts_against_other_opponents_says_so():
    result = simcards.ask("maija-tips", players=3, games=6_000)
    assert result.lead.startswith("With 3 players, above all: ")
    assert "But that hurts against strong players." in result.lead
    assert "(Hurts against master.)" in " ".join(word for word in str(result).split() if not word.startswith("+"))


def test_skill_or_luck_names_the_first_length_that_is_surely_enough():
    result = simcards.ask("skill-or-luck", players=2, games=600)
    curve = result.tables["curve"].query("policy == 'master' and field == 'expert'")
    assert re.match(f"It takes (at most )?{curve[curve.ci_low >= 0.75].name.iloc[0]} with 2 players", result.lead)
    assert "more than" not in simcards.ask("skill-or-luck", players=2, games=4).lead


def test_verdicts_allow_for_the_headline_cells_and_say_so():
    result = ask(MINE + 'fields = ["greedy", "hider", "saver"]', players="2-6", games=6000, details=True)
    headline = result.tables["effects"].query("headline")
    assert len(headline) == 15
    widening = (headline.verdict_high - headline.effect) / (headline.ci_high - headline.effect)
    assert widening.tolist() == pytest.approx([1.505] * 15, abs=0.001)
    assert "multiple comparisons across the 15 headline cells" in " ".join(str(result).split())


def test_the_answer_says_where_rules_or_stalemates_decide():
    assert "never differed in 8,000 deals" in ask(MINE, variant="three-card").answer
    assert "Stalemates outnumber the effect" in ask(MINE, variant="marriage", players=3).answer
    other = MINE[MINE.index("[[section]]") :] + "rules = { hand = 6 }\nheadline = false"
    assert "Under hand=6, the answer is the same with 2 players" in ask(MINE + other, players=2).answer


def test_options_narrow_or_change_a_question():
    def cells(question, key, **options):
        return set(simcards.ask(question, games=60, **options).tables["effects"][key])

    assert cells("burn-rule", "section", field="expert", thorough=True) == {"A strong player"}
    assert cells("hide-maija", "field", field="saver", players=3) == {"saver"}
    assert cells("first-seat", "game", players=6) == {"maija"}
    assert cells("first-seat", "rules", rules={"hand": 6, "burn": "off"}) == {"hand=6", "burn=off"}
    assert cells(SAMPLE, "section", thorough=True) > cells(SAMPLE, "section")


def test_a_rule_section_is_the_difference_of_two_comparisons():
    [row] = ask(MINE + 'kind = "rule"\nchanges = "hand=6"', players=2).tables["effects"].to_dict("records")
    before, after = (ask(MINE, players=2, rules={"hand": hand}).tables["effects"].effect[0] for hand in (5, 6))
    assert row["effect"] == pytest.approx(after - before)


def test_a_rule_that_changes_nothing_is_not_mistaken_for_equal_policies():
    answer = ask(MINE + 'kind = "rule"\nchanges = "open_maija=true"', players=2).answer
    assert "The rule open_maija=true never changed the gain of hider over greedy in 20,000 deals" in answer
    assert "never differed" not in answer


RULE = MINE + 'kind = "rule"\n'
RULE_SWEEP = MINE.replace("baseline", "fields") + 'kind = "rule-sweep"\nvary_rule = "hand=4,5"\n'


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (RULE + 'changes = "stock=false"', "--rule stock=false", "stock=false changes nothing under stock=false"),
        (RULE + 'changes = "hand=6"', "--variant six-card", "hand=6 changes nothing under"),
        (RULE + 'changes = "hand=6"\nrules = { hand = 6 }', "", "hand=6 changes nothing under hand=6"),
        (RULE + 'changes = "hand=5"', "", "hand=5 changes nothing under the default rules"),
        (RULE_SWEEP, "--rule hand=5", "hand is both set and varied"),
        (RULE_SWEEP, "--variant six-card", "hand is both set and varied"),
        (RULE_SWEEP + "rules = { Hand = 6 }", "", "hand is both set and varied"),
        (RULE_SWEEP + 'variants = "six-card"', "", "hand is both set and varied"),
    ],
    ids=range(8),
)
def test_a_rule_set_against_itself_is_left_out_or_refused_if_nothing_else_is_left(cli, text, options, reason):
    Path("alone.toml").write_text(text)
    refused = cli(f"ask alone.toml {options}")
    assert refused.code == 2
    assert reason in refused.err
    Path("both.toml").write_text(f"{text}\n{MINE[MINE.index('[[section]]') :]}")
    rest = cli(f"ask both.toml {options} --games 20 --no-plots --format json")
    assert [row["section"] for row in rest.json["tables"]["sections"]] == ["Section 2"]
    assert reason in rest.err


def test_only_the_change_that_changes_nothing_is_left_out():
    text = RULE + 'changes = ["hand=3", "hand=4"]\nvariants = ["three-card", "marriage"]'
    result = ask(text, players=2, games=20, details=True)
    assert result.tables["effects"].change.tolist() == ["hand=4", "hand=3", "hand=4"]
    assert "across the 3 headline cells" in " ".join(str(result).split())


def first_differences(section, games=30):
    """The views at which a section's two arms first choose otherwise."""
    for number in range(games):
        records = [
            simcards.replay("maija", [arm, "expert", "expert"], seed=number, rules=section.rules)[0]
            for arm in (section.policies[0], section.baseline)
        ]
        histories = [[(t.view(), move) for t, move in simcards.Table.from_record(each).history()] for each in records]
        yield from [one[0] for one, other in zip(*histories, strict=False) if one != other][:1]


def sections_about(question, subject):
    return [each for each in find_question(question).sections if subject in each.subject]


@pytest.mark.parametrize("section", sections_about("hide-maija", "hold"), ids=lambda section: section.title)
def test_holding_maija_is_set_against_the_same_play_once_the_stock_is_gone(section):
    arms = [find_policy(section.game, each) for each in (section.policies[0], section.baseline)]
    early, late = ([view for view in views_of_maija() if bool(view.stock_size) == each] for each in (True, False))
    assert [view for view in late if arms[0](view, Rng(1)) != arms[1](view, Rng(1))] == []
    assert {arms[0](view, Rng(1)) & MAIJA for view in early} == {0}
    assert {arms[1](view, Rng(1)) & MAIJA for view in early} == {MAIJA}


@functools.cache
def views_of_maija():
    """Of attackers who hold her."""
    records = simcards.replay("maija", "hider", players=3, games=12)
    views = [table.view() for record in records for table, _ in simcards.Table.from_record(record).history()]
    return [view for view in views if view.hand & MAIJA and not view.table]


@pytest.mark.parametrize(
    "section",
    [*sections_about("hide-maija", "last card"), *sections_about("hide-maija", "stock is gone")],
    ids=lambda section: section.title,
)
def test_what_is_done_with_maija_late_is_set_against_the_same_play_while_the_stock_lasts(section):
    assert {view.stock_size for view in first_differences(section)} == {0}


@pytest.mark.parametrize("section", sections_about("save-trumps", "trumps"), ids=lambda section: section.title)
def test_saving_trumps_is_set_against_the_same_play_once_the_stock_is_gone(section):
    arms = [find_policy(section.game, each) for each in (section.policies[0], section.baseline)]
    records = simcards.replay("maija", "expert", players=4, games=10)
    views = [table.view() for record in records for table, _ in simcards.Table.from_record(record).history()]
    assert [view for view in views if not view.stock_size and arms[0](view, Rng(1)) != arms[1](view, Rng(1))] == []


def test_an_effect_is_given_as_a_share_of_a_yardstick():
    whole = MINE[MINE.index("[[section]]") :].replace("hider", "expert")
    result = ask(f"{MINE}\n{whole}yardstick = true", players=2)
    part, yardstick = result.tables["effects"].itertuples()
    assert f"That is about {round(100 * part.effect / yardstick.effect)}% of the yardstick" in result.answer


def test_a_field_from_the_command_line_drops_a_description_that_it_would_make_false():
    assert "Its opponents play" not in str(simcards.ask("hide-maija", field="saver", players=5, games=50, details=True))


def test_a_variant_from_the_command_line_overrides_the_files_rules():
    effects = ask(MINE + "rules = { hand = 6 }", variant="three-card", games=10).tables["effects"]
    assert set(effects.rules) == {"hand=3,stock=false"}


def test_the_stored_study_file_opens_with_every_kind_of_section():
    result = simcards.ask(SAMPLE, thorough=True, out="run")
    assert result.tables["sections"].kind.tolist() == ["compare", "sweep", "rule", "seats", "endings"]
    assert len(list(Path("run").glob("*.png"))) == 1 + 5


def test_a_policy_file_is_found_beside_the_study_file(policy_file):
    policy_file("@maija.policy\ndef bot(view, rng): return maija.hider(view, rng)", "work/bots.py")
    Path("work/mine.toml").write_text(MINE.replace("hider", "bots.py:bot"))
    assert simcards.ask("work/mine.toml").tables["effects"].effect.equals(ask(MINE).tables["effects"].effect)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(encoding):
    saved = (
        MINE.replace("game =", "Game =")
        .replace("maija", "Maija")
        .replace("policies", "policy")
        .replace("\n", "\r\n\r\n")
    )
    assert ask(saved.encode(encoding), games=500).answer == ask(MINE, games=500).answer


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "line 1: this is format 2"),
        ("format = 1", "", "line 1: a study file starts with `format = 1`"),
        ("claim", "clam", "line 2: unknown key 'clam'. Did you mean claim?"),
        ("[[section]]", "[section]", "line 6: a section is headed [[section]]"),
        ('"maija"', '"maja"', "line 7: unknown game"),
        ("[2, 5]", "[2, 7]", "line 8: Musta Maija is played by"),
        ('"hider"', '"hidr"', "line 9: unknown maija policy"),
        ('["hider"]', "[3]", "line 9: policies must list"),
        ("baseline", "basline", "line 10: unknown key 'basline'. Did you mean baseline"),
        ('baseline = "greedy"', "", "line 6: this compare section has no baseline"),
        ('"40k"', "40k", "line 11: this is not valid TOML"),
        ("claim", "a." * 20_000 + "claim", "line 2: this is nested too deeply"),
        ("[2, 5]", "[" * 99, "line 8: this is nested too deeply"),
        ("[[section]]", '[["a".' + "'b' . " * 99 + "c]]", "line 6: this is nested too deeply"),
        ('"40k"', "0", "line 11: games must be"),
        ('if_helps = "hide her"', "opponents = { greedy = 5 }", "line 3: every value in opponents must be text"),
        ('baseline = "greedy"', 'kind = "rule"\nchanges = "hand=6"', "line 6: this rule section has nothing"),
        ('["hider"]', '["hider", "saver"]\nkind = "sweep"\nvary = "save_trumps"', "line 9: a sweep section varies one"),
        ('if_helps = "hide her"', 'yes_if = "yes"', "line 3: yes_if is the verdict"),
        ('baseline = "greedy"', 'kind = "tips"\nfields = "greedy"', "line 9: a tips section takes one policy"),
        ('baseline = "greedy"', 'kind = "rule-sweep"\nfields = "greedy"\nvary_rule = "hand=9"', "line 12: rule hand"),
        ('games = "40k"', 'headline = "yes"', "line 11: headline must be true or false"),
        ('games = "40k"', "rules = { hand = 9 }", "line 11: rule hand can't be 9"),
        ('games = "40k"', 'kind = "swep"', "line 11: unknown kind of section 'swep'. Did you mean sweep?"),
        ('games = "40k"', '\n[[section]]\ngame = "sedma"\nfeilds = []', "line 14: unknown key 'feilds'"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_its_line_and_the_fix(cli, old, new, message):
    Path("mine.toml").write_text(MINE.replace(old, new))
    code, _, err = cli("ask mine.toml")
    assert code == 2
    assert f"mine.toml, {message}" in err


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 400), st.integers(0, 12), st.text('[]{}="\n.,1a ', max_size=4))
def test_any_slip_of_the_keyboard_is_read_or_refused_cleanly(place, length, typed):
    text = SAMPLE.read_text()
    Path("slip.toml").write_text(text[:place] + typed + text[place + length :])
    with contextlib.suppress(simcards.InputError):
        assert read_question(Path("slip.toml")).sections


def test_dots_and_brackets_in_text_and_remarks_are_not_nesting():
    noise = ".[" * 99
    assert ask(f'{MINE}about = \'{noise}\' # {noise}\ntitle = """\n{noise}"""', games=4).games
