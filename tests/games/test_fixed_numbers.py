"""The deals, the rules and the baseline policies keep their numbers for good."""

import hashlib
import json
import os
import subprocess
import sys

import pytest
from tables import SAMPLES

import simcards
from simcards import sedma
from simcards.commands.check import every_setup
from simcards.games import NAMES, find_game

SIGNATURES = {"maija": "492b776bff7e5d49", "sedma": "8a814cae323817e2"}
# An option that those don't cover gets a signature of its own, at every table size and with what else it needs to show.
RULE_SIGNATURES = [
    ("maija", {"attack_limit": "defender"}, "899c3e7596f6c32e"),
    ("sedma", {"next_opener": "rotate", "match": "deals:3"}, "8db0111d6c1d653c"),
    ("sedma", {"last_trick": "off", "match": "stakes:2"}, "54782e2c136c152f"),
    ("sedma", {"open_partners": True}, "6cdf6abafdcf469b"),
]
OWN_SIGNATURE = {next(iter(rules)) for _, rules, _ in RULE_SIGNATURES}

# From scripts/baseline.c, ten million games each.
REFERENCE_FIGURES = [
    ("maija", "greedy", [0.5009, 0.4991], 0),
    ("maija", "greedy", [0.6780, 0.6635, 0.6585], 0.00655),
    ("maija", "greedy", [0.7715, 0.7443, 0.7405, 0.7438], 0.00527),
    ("maija", "greedy", [0.8662, 0.8241, 0.8303, 0.8284, 0.8241, 0.8270], 0.00901),
    ("maija", "random", [0.8362, 0.8313, 0.8330, 0.8319, 0.8334, 0.8342], 0.000002),
    ("sedma", "random", [0.5565, 0.4435], 0.00086),
    ("sedma", "greedy", [0.3519, 0.3252, 0.3229], 0.00017),
    ("sedma", "greedy", [0.5403, 0.4597, 0.5403, 0.4597], 0.00006),
]


@sedma.policy
def peeker(view, rng):
    return sedma.random(view, rng) if view.partner_hand & sedma.SEVENS else sedma.greedy(view, rng)


def signature(game, rules=None):
    """A digest of the scores, endings and moves of a fixed run: under these rules, or under each of the others."""
    found, totals = find_game(game), []
    others = [setup for setup in every_setup(found) if not OWN_SIGNATURE & setup.changed_rules.keys()]
    for setup in [found.setup(size, rules) for size in found.table_sizes] if rules else others:
        seats = [
            "random",
            "greedy",
            "saver" if game == "maija" else peeker if rules else "greedy",
            "random",
            "hider",
            "greedy",
        ]
        result = simcards.simulate(game, seats[: setup.players], rules=setup.rules, games=2000, seed=2026, jobs=1)
        tables = result.tables
        totals += [round(rate * 2000 * 60) for rate in tables["seats"].win_rate]
        totals += [*tables["endings"]["count"].tolist(), round(tables["averages"]["mean"][0] * 1e6)]
    return hashlib.sha256(repr(totals).encode()).hexdigest()[:16]


@pytest.mark.parametrize("game", NAMES)
def test_the_fixed_run_signature(game):
    assert signature(game) == SIGNATURES[game]


@pytest.mark.parametrize(("game", "rules", "expected"), RULE_SIGNATURES)
def test_the_signature_of_a_rule(game, rules, expected):
    option, *_ = rules
    assert signature(game, rules) == expected
    assert signature(game, rules | {option: find_game(game).setup().rules[option]}) != expected


def test_a_processor_without_special_instructions_gives_the_same_signature():
    program = (
        "from simcards.jit.native import has_fast_deposit; from test_fixed_numbers import signature;"
        "print(has_fast_deposit(), signature('maija'), signature('sedma'))"
    )
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.split() == ["False", *SIGNATURES.values()]


def test_stored_playthroughs_are_dealt_played_and_told_as_before():
    stored = [json.loads(line) for line in (SAMPLES / "records-format-1.jsonl").read_text().splitlines()]
    for record in stored:
        options = {"rules": record["rules"], "seed": record["seed"], "deal": record["number"]}
        assert record in simcards.replay(record["game"], record["policies"], **options)
    assert list(simcards.referee(SAMPLES / "records-format-1.jsonl")) == stored
    told = "\n\n".join(simcards.narrate(record) for record in (stored[0], stored[-1])) + "\n"
    assert told == (SAMPLES / "playthroughs.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(("game", "policy", "win_rates", "unusual"), REFERENCE_FIGURES)
def test_the_reference_figures(game, policy, win_rates, unusual):
    games = 1_000_000
    tables = simcards.simulate(game, policy, players=len(win_rates), games=games).tables
    assert tables["seats"].win_rate.tolist() == pytest.approx(win_rates, abs=4 * 0.00053)
    assert tables["endings"].rate[1] == pytest.approx(unusual, abs=4 * (1.1 * unusual / games) ** 0.5 + 0.000005)


def test_the_reference_effect_of_hiding():
    [effect] = simcards.compare("maija", "hider", "greedy", players=2).tables["effects"].effect
    assert effect == pytest.approx(0.0467, abs=0.002)
