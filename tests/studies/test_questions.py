"""Study files, and the answers put together from their verdicts."""

import contextlib
import math
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tables import SAMPLES

import simcards
from simcards.studies.questions.file import built_in_questions, read_question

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
def test_every_built_in_question_is_listed_and_answered(cli, name):
    assert name in cli("ask").out
    result = simcards.ask(name, games=400)
    assert result.answer[0].isupper()
    assert (result.tables["effects"].verdict_low <= result.tables["effects"].ci_low).all()


def test_the_words_follow_the_verdicts():
    lead = "Hide her with 2 players against greedy opponents. Play her with 5 players against greedy opponents."
    assert ask(MINE).answer.startswith(lead)
    swapped = MINE.replace('["hider"]', '["greedy"]').replace('baseline = "greedy"', 'baseline = "hider"')
    assert ask(swapped, field="greedy").answer.startswith("Hide her with 5 players against greedy opponents. Play her")
    assert ask(MINE, games=20).answer.startswith("Against greedy opponents, the choice is too close to call")


def test_verdicts_allow_for_the_headline_cells_and_say_so():
    result = simcards.ask("hide-maija", games=6000)
    headline = result.tables["effects"].query("headline")
    assert len(headline) == 15
    widening = (headline.verdict_high - headline.effect) / (headline.ci_high - headline.effect)
    assert widening.tolist() == pytest.approx([1.505] * 15, abs=0.001)
    assert "multiple comparisons across the 15 headline cells" in " ".join(str(result).split())
    assert "The answer changes with the opponents" in result.answer


def test_the_answer_says_where_rules_or_stalemates_decide():
    assert "never differed in 8,000 deals" in ask(MINE, variant="three-card").answer
    assert "Stalemates outnumber the effect" in ask(MINE, variant="marriage", players=3).answer


def test_options_narrow_or_change_a_question():
    def cells(question, key, **options):
        return set(simcards.ask(question, games=60, **options).tables["effects"][key])

    assert cells("hide-maija", "section", field="hider") == {"Simple players"}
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


def test_an_effect_is_bounded_as_a_share_of_a_yardstick():
    whole = MINE[MINE.index("[[section]]") :].replace("hider", "expert")
    result = ask(f"{MINE}\n{whole}yardstick = true", players=2)
    part, yardstick = result.tables["effects"].itertuples()
    assert f"is worth at most {math.ceil(100 * part.verdict_high / yardstick.verdict_low)}% of that" in result.answer


def test_advice_is_not_given_where_it_would_contradict_itself():
    assert "Hide her" not in ask(MINE + 'variants = ["six-card", "marriage"]', players=3).answer
    result = simcards.ask("hide-maija", field="saver", players=5, games="100k")
    assert result.answer.startswith("Holding Maija until the stock is gone depends on the player with 5 players")
    assert "table of experts" not in str(result)


def test_a_variant_from_the_command_line_overrides_the_files_rules():
    effects = ask(MINE + "rules = { hand = 6 }", variant="three-card", games=10).tables["effects"]
    assert set(effects.rules) == {"hand=3,stock=false"}


def test_the_stored_study_file_opens_with_every_kind_of_section():
    result = simcards.ask(SAMPLE, thorough=True, out="run")
    assert result.tables["sections"].kind.tolist() == ["compare", "sweep", "rule", "seats", "endings"]
    assert len(list(Path("run").glob("*.png"))) == 5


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
