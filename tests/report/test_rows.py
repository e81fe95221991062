"""Typed rows, and the columns that programs rely on."""

import pytest
from tables import SAMPLES

import simcards
from simcards.commands.plot import from_stored
from simcards.report.result import findings_of, to_stored

RATE, ENDS = "win_rate ci_low ci_high par", "stalemate_rate burn_rate"
EFFECT = (
    "field policy baseline effect ci_low ci_high verdict verdict_low verdict_high never_differed policy_rate "
    f"policy_rate_low policy_rate_high baseline_rate baseline_rate_low baseline_rate_high par {ENDS} games deals"
)
IN_WORDS = "position played_action best_action listed grade why error retry error_reach"
MOVE = "record line move seat policy hand played chance best best_chance cost ci_low ci_high exact"
STUDIES = {
    "maija": (
        lambda: simcards.simulate("maija", "greedy", games=50),
        {
            "seats": f"seat policy {RATE} {ENDS} games deals advantage",
            "endings": "end rate ci_low ci_high count",
            "averages": "measure mean ci_low ci_high",
            "length": "length unit or_more rate ci_low ci_high",
            "finishing": "seat place rate ci_low ci_high",
            "dealt_maija": "dealt_to rate ci_low ci_high",
        },
    ),
    "sedma": (
        lambda: simcards.simulate("sedma", "greedy", games=1),
        {"points": "side points rate ci_low ci_high", "stakes": "side stake rate ci_low ci_high"},
    ),
    "compare": (
        lambda: simcards.compare("sedma", "random", "greedy", games=50),
        {"effects": EFFECT, "first_difference": "field deal seat policy_replay baseline_replay"},
    ),
    "tournament": (
        lambda: simcards.tournament("sedma", ["random", "greedy"], mixed=True, details=True, games=50),
        {
            "standings": f"policy {RATE} rank rank_worst rating rating_low rating_high {ENDS} games about",
            "matchups": f"policy field {RATE} {ENDS} games deals",
            "edges": "policy opponent edge ci_low ci_high verdict",
            "equilibrium": "policy share ci_low ci_high",
            "mixed_standings": f"policy {RATE} {ENDS} games rank rank_worst",
            "neighbours": f"policy previous {RATE} {ENDS} games",
            "partners": f"policy partner {RATE} {ENDS} games",
        },
    ),
    "sweep": (
        lambda: simcards.sweep("maija", "greedy", "save_trumps", games=50),
        {"curve": f"parameter value policy field {RATE} {ENDS} games deals", "effects": f"{EFFECT} parameter value"},
    ),
    "tune": (
        lambda: simcards.tune("maija", "greedy", generations=1, trial_games=8, games=50),
        {"effects": EFFECT, "tuned": "policy parameter start value", "progress": "generation centre best median games"},
    ),
    "ask": (
        lambda: simcards.ask(SAMPLES / "study-format-1.toml", thorough=True, details=True, games=50),
        {
            "effects": f"{EFFECT} section headline parameter value change subject player who opponents variant changed",
            "seats": f"seat policy {RATE} {ENDS} games deals advantage section",
            "endings": "section policy change end rate ci_low ci_high games deals who change_name",
            "confirmed": f"{EFFECT} section parameter value",
            "sections": "section kind headline about subject axis summary finding who otherwise",
        },
    ),
    "review": (
        lambda: simcards.review(simcards.replay("sedma", "random", players=2), field="greedy", playouts=200),
        {"moves": f"{MOVE} {IN_WORDS}", "costliest": f"{MOVE} {IN_WORDS}"},
    ),
}


@pytest.mark.parametrize("study", STUDIES)
def test_tables_keep_their_released_columns_and_are_stored_whole(study):
    run, columns = STUDIES[study]
    result = run()
    assert {name: list(result.tables[name]) for name in columns} == {
        name: f"game players rules {own} rules_label".split() for name, own in columns.items()
    }
    stored = to_stored(findings_of(result))
    again = from_stored({"format": 2, **stored})
    assert to_stored(again) == stored
    assert str(simcards.Result(again)) == str(result)
