"""Study files, and the answers put together from their verdicts."""

import contextlib
import functools
import re
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tables import SAMPLES

import simcards
from simcards.ai.perception import Choices
from simcards.commands.ask.file import built_in_questions, find_question, read_question
from simcards.games import find_game, perception_of
from simcards.games.maija.habits import UNRESTRICTED
from simcards.maija import MAIJA
from simcards.players.strategy import Strategy, obedience_in, read_sentences
from simcards.table.playthrough import Playthrough

SAMPLE = SAMPLES / "study-format-1.toml"
MINE = """\
format = 2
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
SECTION = MINE[MINE.index("[[section]]") :]


def ask(text, **options):
    Path("mine.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return simcards.ask("mine.toml", **options)


@pytest.mark.parametrize("name", built_in_questions())
def test_every_built_in_question_is_answered_in_plain_words(cli, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert name in cli("ask").out
    code, out, err = cli(f"ask {name} --games 100 --no-plots --out run")
    assert code == 0, err
    lead = simcards.load("run").lead
    assert len(lead.split()) <= 50
    assert re.match("[A-Z]", lead)
    assert not re.search(r"[_=]|master|expert|greedy|handbook", out)
    assert len(out.splitlines()) <= 45
    assert len(simcards.load("run").charts) == 1
    assert max(map(len, out.splitlines())) <= 80


def test_a_question_can_be_asked_by_its_title_and_in_detail():
    short, full = (simcards.ask("is it an ADVANTAGE to go first", games=50, details=each) for each in (False, True))
    assert short.command.startswith("simcards ask first-seat")
    assert "95% interval" not in str(short)
    assert "95% interval" in str(full)


def test_the_words_follow_the_verdicts():
    result = ask(MINE)
    two, five = result.tables["effects"].itertuples()
    lost = round(100 * (1 - two.policy_rate))
    gained, cost = 100 * two.effect, -100 * five.effect
    assert result.lead.startswith(
        f"Playing hider instead of greedy can gain {gained:.1f} games in 100, or cost {cost:.1f}."
    )
    assert ask(MINE, players=2).lead.endswith(f"you lose {lost} games in 100 instead of 50. Hide her.")


def test_choices_are_named_wherever_they_are_shown():
    text = f'{MINE}subject = "caution"'.replace('"hider"', '"hider", "random"')
    shown = str(ask(text, players=2, games=200))
    assert re.search("hider +random", shown)


def test_a_rules_effect_is_not_titled_as_the_policys():
    rule = MINE.replace("hider", "expert") + 'kind = "rule"\nchanges = "hand=3"\nfields = ["greedy", "random"]'
    assert ask(rule, players=2, games=200).plot().get_label().startswith("The rule hand=3")


def test_a_best_value_is_chosen_on_even_deals_and_measured_on_odd_ones():
    sweep = MINE.replace('["hider"]', '["greedy"]') + 'kind = "sweep"\nvary = "hide_until=0,4,30"'
    tables = ask(sweep, players=2, games=400).tables
    [best] = tables["confirmed"].itertuples()

    @functools.cache
    def gains(value):
        tables = [[f"greedy:hide_until={value}", "greedy"], ["greedy", f"greedy:hide_until={value}"]]
        games = [simcards.replay("maija", table, games=200) for table in tables]
        return [
            (one["result"]["wins"][0] + other["result"]["wins"][1] - 1) / 2 for one, other in zip(*games, strict=True)
        ]

    assert best.value == max((0, 4, 30), key=lambda value: sum(gains(value)[::2]))
    assert best.effect == pytest.approx(sum(gains(best.value)[1::2]) / 100)
    assert best.deals == 100


@pytest.mark.parametrize(("game", "players"), [("maija", 2), ("maija", 4), ("sedma", 2)])
def test_switches_are_ranked_by_their_gain_over_following_the_others(game, players):
    section = f'kind = "tips"\ngame = "{game}"\npolicies = "primer"\nfields = "expert"'
    tables = ask(f"format = 2\n[[section]]\n{section}", players=players, games=4_000).tables
    tips, top = tables["tips"], tables["tips"].iloc[0]
    assert 2 <= len(tips) <= 7
    assert tips["rank"].tolist() == list(range(1, len(tips) + 1))
    assert tips.effect.tolist() == sorted(tips.effect, reverse=True)
    again = simcards.compare(
        game, "primer", f"primer:{top.parameter}=false", field=top.field, players=players, games=4_000
    )
    assert again.tables["effects"].effect[0] == top.effect
    assert find_question(f"{game}-tips").sections[0].fields[1:] == ("master",)


def test_skill_or_luck_names_the_first_length_that_is_surely_enough():
    result = simcards.ask("skill-or-luck", players=2, field="expert", games=300)
    curve = result.tables["curve"].query("policy == 'master'")
    assert re.search(f"needs (at most )?{curve[curve.ci_low >= 0.75].name.iloc[0]} to win 75 evenings", result.lead)
    assert "more than" not in simcards.ask("skill-or-luck", players=2, games=4).lead


def test_verdicts_allow_for_the_headline_cells_and_say_so():
    result = ask(MINE + 'fields = ["greedy", "hider", "saver"]', players="2-6", games=6000, details=True)
    headline = result.tables["effects"].query("headline")
    assert len(headline) == 15
    widening = (headline.verdict_high - headline.effect) / (headline.ci_high - headline.effect)
    assert widening.tolist() == pytest.approx([1.505] * 15, abs=0.001)
    assert "multiple comparisons across the 15 headline cells" in " ".join(str(result).split())


def test_the_answer_says_where_the_choice_never_came_up():
    assert "never differed in 200 deals" in ask(MINE, variant="three-card", players=2, games=400).answer


def test_options_narrow_or_change_a_question():
    def cells(question, key, **options):
        return set(simcards.ask(question, games=60, **options).tables["effects"][key])

    assert cells("count-cards", "player", field="expert") == {"expert"}
    assert cells("hide-maija", "field", field="saver", players=3) == {"saver"}
    assert cells("first-seat", "game", players=6) == {"maija"}
    assert cells("first-seat", "rules", rules={"hand": 6, "burn": "off"}) == {"hand=6", "burn=off"}
    assert cells(SAMPLE, "section", thorough=True) > cells(SAMPLE, "section")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": {"Burn": "never"}}, "rule burn can't be 'never'"),
        ({"rules": {"hand": 9}}, "rule hand can't be 9"),
        ({"rules": {"bun": "off"}}, "unknown maija rule 'bun'"),
        ({"variant": "three-card,six-card"}, "set hand to both 3 and 6"),
        ({"field": "hider:hide=1"}, "unknown parameter 'hide'"),
    ],
)
def test_a_setting_that_no_game_takes_is_refused_by_the_game_that_knows_its_name(options, message):
    with pytest.raises(simcards.InputError, match=message):
        simcards.ask("first-seat", **options)


def test_a_rule_from_the_command_line_is_named_where_a_change_replaces_it():
    def lead(**rules):
        return simcards.ask("burn-rule", players=2, field="greedy", rules=rules, games=20).lead

    assert "the usual burn rule instead of burn=side" in lead(burn="side")
    assert "instead of" not in lead()


def test_a_rule_section_is_the_difference_of_two_comparisons():
    [row] = ask(MINE + 'kind = "rule"\nchanges = "hand=6"', players=2, games=400).tables["effects"].to_dict("records")
    before, after = (
        ask(MINE, players=2, games=400, rules={"hand": hand}).tables["effects"].effect[0] for hand in (5, 6)
    )
    assert row["effect"] == pytest.approx(after - before)


def test_a_rule_that_changes_nothing_is_not_mistaken_for_equal_policies():
    answer = ask(MINE + 'kind = "rule"\nchanges = "open_maija=true"', players=2, games=400).answer
    assert "The rule open_maija=true never changed the gain of hider over greedy in 200 deals" in answer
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
    Path("both.toml").write_text(f"{text}\n{SECTION}")
    rest = cli(f"ask both.toml {options} --games 20 --no-plots --format json")
    assert [row["section"] for row in rest.json["tables"]["sections"]] == ["Section 2"]
    assert reason in rest.err


def test_only_the_change_that_changes_nothing_is_left_out():
    text = RULE + 'changes = ["hand=3", "hand=4"]\nvariants = ["three-card", "marriage"]'
    result = ask(text, players=2, games=20, details=True)
    assert result.tables["effects"].change.tolist() == ["hand=4", "hand=3", "hand=4"]
    assert "across the 3 headline cells" in " ".join(str(result).split())


THEORY = """\
format = 2

[[section]]
game = "maija"
players = 3
sentences = "never lead Maija while the stock lasts"
instead_of = "always lead Maija while the stock lasts"
why = ["comes-back", "caught"]
games = 90
"""


def test_sentences_are_measured_as_theory_does_for_every_level_of_skill():
    sentences = "never lead Maija while the stock lasts", "always lead Maija while the stock lasts"
    alone = simcards.theory("maija", sentences[0], instead_of=sentences[1], players=3, games=90).tables["effects"]
    asked = ask(THEORY).tables["effects"]
    assert asked.player.tolist() == ["greedy", "expert", "master"]
    assert asked[["effect", "changed"]].equals(alone[["effect", "changed"]])


def test_a_table_plays_the_fewest_games_that_its_policies_are_given():
    counts = 'games_for = { greedy = "0.6k", expert = 300 }\n'
    assert ask(THEORY + counts).tables["effects"].games.tolist() == [600, 300, 90]
    assert ask(THEORY + counts + 'fields = "expert"').tables["effects"].games.tolist() == [300, 300, 90]


@pytest.mark.parametrize(
    ("counts", "message"),
    [("{ gredy = 300 }", "'gredy'"), ('{ greedy = "many" }', "many"), ("300", "must be a table such as")],
)
def test_a_mistake_in_the_games_by_policy_gets_its_line(counts, message):
    with pytest.raises(simcards.InputError, match=rf"line {THEORY.count(chr(10)) + 1}: .*{message}"):
        ask(f"{THEORY}games_for = {counts}")


def test_the_reasons_come_from_the_very_games_behind_the_effect():
    reasons = ask(THEORY + 'policies = "greedy"').tables["reasons"]
    passed = came_back = held = caught = 0
    for seat in range(3):
        for record in simcards.replay("maija", ["hider" if each == seat else "greedy" for each in range(3)], games=30):
            table = Playthrough.from_record(record)
            holding = [bool(each.state.hands[seat] & MAIJA) for each, _ in table.history()]
            spells = [holds for holds, _ in groupby([*holding, bool(table.state.hands[seat] & MAIJA)])]
            since_first = spells[spells.index(True) :] if True in spells else []
            held, passed, came_back = (
                total + (len(since_first) > at) for at, total in enumerate((held, passed, came_back))
            )
            caught += record["result"]["wins"][seat] == 0
    assert reasons.with_it.tolist() == pytest.approx([came_back / passed, caught / held])


def test_sedmas_reasons_count_the_sides_own_cards():
    text = (
        THEORY[: THEORY.index("game =")] + 'game = "sedma"\npolicies = "greedy"\nwhy = ["last-trick", "points-kept"]\n'
    )
    reasons = ask(text + 'sentences = "never feed my partner an ace or ten"', games=2_000).tables["reasons"]
    assert reasons.without[0] == pytest.approx(0.5)  # one of two equal sides wins it
    assert reasons.with_it[1] < reasons.without[1] - 0.05


def test_in_practice_a_network_chooses_only_among_the_moves_that_obey():
    game = find_game("maija")
    strategy = Strategy("maija", tuple(read_sentences(game, ["always lead Maija"])))
    tables = (each for record in simcards.replay("maija", "hider", games=3) for each in _turns(record))
    views = [view for view in (table.view() for table in tables) if view.hand & MAIJA and not view.table]
    assert views
    for view in views:
        perception_of(game).propose(view, UNRESTRICTED, choices := Choices())
        obedience_in("maija").for_training()(view, strategy.address, choices)
        assert {move & MAIJA for move in choices.moves[: choices.count]} == {MAIJA}


def _turns(record):
    return (table for table, _ in Playthrough.from_record(record).history())


def test_a_practised_player_is_another_network_under_the_same_sentences():
    text = THEORY + 'policies = "master"\n'
    usual, practised = (ask(each, games=300).tables["effects"].iloc[0] for each in (text, text + "practice = 640"))
    assert practised.policy_rate != usual.policy_rate
    assert practised.policy_rate == pytest.approx(usual.policy_rate, abs=0.08)
    assert practised.changed > 0.2


@pytest.mark.parametrize("name", built_in_questions())
def test_every_check_of_a_headline_has_its_sentences(name):
    main, *others = find_question(name).sections
    for section in others:
        if section.kind == main.kind == "theory" and section.subject == main.subject:
            assert (section.sentences, section.instead_of) == (main.sentences, main.instead_of)


def test_a_rule_is_given_only_for_the_table_sizes_that_it_was_found_for():
    sections = simcards.ask("hide-maija", players=2, games=20).tables["sections"]
    assert sections[sections.kind == "advice"].section.tolist() == ["The rule for two"]


def test_the_page_folds_its_details_and_other_charts_are_drawn_by_name():
    result = ask(THEORY.replace("players = 3", "players = [3, 4]"), out="run")
    shown, folded = Path("run/report.html").read_text(encoding="utf-8").split('<details class="fold">')
    assert (shown.count("<figure>"), folded.count("<figure>")) == (1, 0)
    assert not re.search("greedy|expert|master", shown)
    assert "makes no clear difference" in result.plot("bars").get_label()
    clear = simcards.load(Path(__file__).parents[2] / "results" / "feed-partner")
    assert "a beginner wins" in clear.plot().get_label()
    assert "Novice wins" in clear.plot(labels={"greedy": "Novice"}).get_label()


def test_a_field_from_the_command_line_drops_a_description_that_it_would_make_false():
    text = f'{MINE}about = "Among beginners."'
    assert "Among beginners." in str(ask(text, games=50, details=True))
    assert "Among beginners." not in str(ask(text, field="saver", games=50, details=True))


def test_a_variant_from_the_command_line_overrides_the_files_rules():
    effects = ask(MINE + "rules = { hand = 6 }", variant="three-card", games=10).tables["effects"]
    assert set(effects.rules) == {"hand=3,stock=false"}


def test_the_stored_study_file_opens_with_every_kind_of_section():
    result = simcards.ask(SAMPLE, thorough=True, out="run")
    assert result.tables["sections"].kind.tolist() == ["compare", "sweep", "rule", "seats", "endings"]
    assert len(list(Path("run").glob("*.png"))) == 1
    assert result.plot("2-" + re.sub(r"\W+", "-", result.tables["sections"].section[1].lower())).get_label()


def test_a_policy_file_is_found_beside_the_study_file(policy_file):
    policy_file("@maija.policy\ndef bot(view, rng): return maija.hider(view, rng)", "work/bots.py")
    Path("work/mine.toml").write_text(MINE.replace("hider", "bots.py:bot"))
    own = simcards.ask("work/mine.toml", games=2000, jobs=1).tables["effects"]
    assert own.effect.tolist() == ask(MINE, games=2000).tables["effects"].effect.tolist()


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
        ("format = 2", "format = 3", "line 1: this is format 3"),
        ("format = 2", "", "line 1: a study file starts with `format = 2`"),
        ("claim", "clam", "line 2: unknown key 'clam'. Did you mean claim?"),
        ("[[section]]", "[section]", "line 6: section must be from 1 to 50 tables, each headed [[section]]"),
        (SECTION, "", "line 1: a study file needs from 1 to 50 tables"),
        ('games = "40k"', 'Policy = "saver"', "line 9: policies is given twice"),
        ('games = "40k"', 'kind = "seats"', "line 10: unknown key 'baseline'"),
        ('game = "maija"', "", "line 6: this compare section has no game"),
        ('baseline = "greedy"', 'kind = "tips"', "line 6: this tips section has no fields"),
        ("[2, 5]", "true", "line 8: players must be table sizes"),
        ('"maija"', '"maja"', "line 7: unknown game"),
        ("[2, 5]", "[2, 7]", "line 8: Musta Maija is played by"),
        ('"hider"', '"hidr"', "line 9: unknown maija policy"),
        ('["hider"]', "[3]", "line 9: policies must be one or more names"),
        ("baseline", "basline", "line 10: unknown key 'basline'. Did you mean baseline"),
        ('baseline = "greedy"', "", "line 6: this compare section has no baseline"),
        ("claim", "a." * 20_000 + "claim", "line 2: this is nested too deeply"),
        ("[[section]]", '[["a".' + "'b' . " * 999 + "c]]", "line 6: this is nested too deeply"),
        ('"40k"', "0", "line 11: games must be"),
        (
            'if_helps = "hide her"',
            "opponents = { greedy = 5 }",
            "line 3: opponents must be a table whose every value is text",
        ),
        ('baseline = "greedy"', 'kind = "rule"\nchanges = "hand=6"', "line 6: this rule section has nothing"),
        ('["hider"]', '["hider", "saver"]\nkind = "sweep"\nvary = "save_trumps"', "line 9: a sweep section varies one"),
        ('if_helps = "hide her"', 'yes_if = "yes"', "line 3: yes_if is the verdict"),
        (
            'baseline = "greedy"',
            'kind = "tips"\nfields = "greedy"',
            "line 9: a tips section takes one variant and one policy",
        ),
        ('baseline = "greedy"', 'kind = "rule-sweep"\nfields = "greedy"\nvary_rule = "hand=9"', "line 12: rule hand"),
        ('baseline = "greedy"', 'sentences = "never lead Maja"', "line 10: "),
        ('baseline = "greedy"', 'sentences = "never trump"\nwhy = "comes-bak"', "line 11: unknown figure 'comes-bak'"),
        ('baseline = "greedy"', 'sentences = "never trump"\npractice = 99', "line 11: only master can practise"),
        ('baseline = "greedy"', 'kind = "evening"\nfields = "greedy"\nlengths = [0]', "line 12: lengths must be up to"),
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


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"40k"', "40k", r"mine.toml is not valid TOML: .*line 11"),
        ("[2, 5]", "[" * 99, r"mine.toml is not valid TOML: .*line 9"),
        ("[2, 5]", "{" + "a." * 999 + "a = 1}", "line 8: this is nested too deeply"),
        ("[2, 5]", "[" * 99_999, "mine.toml is nested too deeply"),
    ],
    ids=["unquoted", "unclosed", "a long key", "nested"],
)
def test_what_is_not_toml_is_refused(old, new, message):
    with pytest.raises(simcards.InputError, match=message):
        ask(MINE.replace(old, new))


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


def test_a_line_of_many_dots_is_read_if_they_are_in_no_key():
    assert ask(f"# {'.' * 999}\n" + MINE.replace("Hiding helps.", "It helps. " * 600), games=20).lead


def test_advice_that_is_a_whole_sentence_keeps_its_one_full_stop():
    lead = ask(MINE.replace('"hide her"', '"Hide her."'), players=2).lead
    assert "Hide her." in lead
    assert ".." not in lead


def test_sections_get_titles_of_their_own():
    text = "format = 2\n" + "".join(f'{SECTION}title = "{title}"\n' for title in ("A", "A", "A (2)"))
    assert ask(text, games=20).tables["sections"].section.tolist() == ["A", "A (2)", "A (2) (2)"]
