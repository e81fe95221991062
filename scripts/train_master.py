"""Trains `master`'s networks, and puts them in the package. Run again, it goes on from where it was stopped."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from simcards.ai.weights_file import shipped_path
from simcards.commands.train import Training
from simcards.games import find_game, learner_of
from simcards.players.loading import read_entrants
from simcards.players.weights import Weights, read_weights
from simcards.report.folder import PLAYER_FILE
from simcards.run.run import Run

SEED = 20_000  # what the docs report is played on others
RUNS = Path(__file__).resolve().parents[1] / "results" / "runs" / "master"
CRITIC_STEP = 8  # critics are shipped more coarsely, since training soon mends them

Rules = Mapping[str, object]
USUAL: list[Rules] = [{}]
# One deal in 16 has Maija in the open, for the question of what her secrecy is worth.
SOMETIMES_OPEN: list[Rules] = [*USUAL * 15, {"open_maija": True}]
SOMETIMES_PARTNERS_OPEN: list[Rules] = [*USUAL * 2, {"open_partners": True}]
LONG_ATTACKS: Rules = {"attack_limit": "defender"}
HOUSE: list[Rules] = [LONG_ATTACKS, {"hand": 6}, {"trump": "marriage"}, LONG_ATTACKS, {"hand": 6}, {"trump": "hearts"}]
NO_STOCK: list[Rules] = [{"hand": 3, "stock": False, "maija_dealt": dealt} for dealt in (False, True)]
SEDMA_HOUSE: list[Rules] = [
    *({"continuation": value} for value in ("behind", "never")),
    *({"burn": value} for value in ("side", "in-a-row", "off")),
    {"last_trick": "off"},
]
MATCHES: list[Rules] = [{"match": value} for value in ("deals:2", "deals:6", "points:200", "stakes:2", "stakes:5")]
# The name of a table, the stage that its training starts from, its size and its rules.
SEDMA_TABLES: list[tuple[str, str, int, Rules]] = [
    ("2", "2-early", 2, {}),
    ("3", "3", 3, {}),
    ("4", "4", 4, {"pairs": False}),
    ("pairs", "pairs-early", 4, {}),
]
LATER_MATCHES = {"2": 2_000_000, "3": 1_000_000, "4": 1_000_000, "pairs": 2_000_000}


class Stage(NamedTuple):
    game: str
    name: str
    start: str | None  # an earlier stage
    sizes: Sequence[int]
    rules: Sequence[Rules]
    games: int

    @property
    def label(self) -> str:
        return f"{self.game}-{self.name}"


def stages_for_other_rules(name: str, start: str, players: int, table: Rules) -> list[Stage]:
    """Returns the stages of a Sedma table's networks for house rules and for matches."""
    house, matches = ([{**each, **table} for each in rules] for rules in (SEDMA_HOUSE, MATCHES))
    return [
        Stage("sedma", f"house-{name}", start, [players], house, 800_000),
        Stage("sedma", f"match-{name}-early", start, [players], matches, 300_000),
        Stage("sedma", f"match-{name}", f"match-{name}-early", [players], matches, LATER_MATCHES[name]),
    ]


STAGES = (
    Stage("maija", "2-early", None, [2], SOMETIMES_OPEN, 1_400_000),
    Stage("maija", "2", "2-early", [2], SOMETIMES_OPEN, 1_600_000),
    Stage("maija", "4-early", None, [4], SOMETIMES_OPEN, 4_500_000),
    Stage("maija", "3-early", "4-early", [3], SOMETIMES_OPEN, 2_000_000),
    Stage("maija", "5-6-early", "4-early", [5, 6], SOMETIMES_OPEN, 2_000_000),
    Stage("maija", "4", "4-early", [4], SOMETIMES_OPEN, 3_500_000),
    Stage("maija", "3-later", "3-early", [3], SOMETIMES_OPEN, 2_500_000),
    Stage("maija", "3", "3-later", [3], SOMETIMES_OPEN, 3_000_000),
    Stage("maija", "5-6", "5-6-early", [5, 6], SOMETIMES_OPEN, 3_000_000),
    Stage("maija", "house-2", "2-early", [2], HOUSE, 600_000),
    Stage("maija", "house-3", "3-early", [3], HOUSE, 500_000),
    Stage("maija", "house-4-6", "4-early", [4, 5, 6], HOUSE, 800_000),
    Stage("maija", "no-stock", "4-early", [2, 3, 4, 5, 6], NO_STOCK, 2_500_000),
    Stage("sedma", "2-early", None, [2], USUAL, 3_000_000),
    Stage("sedma", "2", "2-early", [2], USUAL, 9_000_000),
    Stage("sedma", "pairs-early", None, [4], SOMETIMES_PARTNERS_OPEN, 6_000_000),
    Stage("sedma", "pairs-later", "pairs-early", [4], SOMETIMES_PARTNERS_OPEN, 6_000_000),
    Stage("sedma", "pairs", "pairs-later", [4], SOMETIMES_PARTNERS_OPEN, 9_000_000),
    Stage("sedma", "3", "2-early", [3], USUAL, 2_500_000),
    Stage("sedma", "4", "3", [4], [{"pairs": False}], 800_000),
    *(stage for table in SEDMA_TABLES for stage in stages_for_other_rules(*table)),
)


def trained(game: str, name: str) -> Weights:
    """Returns the weights that a stage has left in its run's folder."""
    return read_weights(find_game(game), RUNS / f"{game}-{name}" / PLAYER_FILE)


def run_stage(stage: Stage, jobs: int | None) -> None:
    """Trains one stage, and puts its network in the package if `master` uses it."""
    game = find_game(stage.game)
    setups = [game.setup(players, rules) for rules in stage.rules for players in stage.sizes]
    start = trained(stage.game, stage.start) if stage.start else None
    with Run({"out": RUNS / stage.label, "jobs": jobs}) as run:
        [expert] = read_entrants(game, ["expert"], run.pool)
        result = run.carry_out(Training(setups, SEED, stage.games, expert, is_response=False, start=start))
    print(f"{stage.label}: {result.answer}", flush=True)
    if stage.name in learner_of(game).NETWORKS:
        weights = trained(stage.game, stage.name)
        coarse = (weights.critic + CRITIC_STEP // 2) // CRITIC_STEP * CRITIC_STEP
        shipped_path(game.name, stage.name).write_bytes(replace(weights, critic=coarse).as_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[stage.label for stage in STAGES], help="default: all")
    parser.add_argument("--jobs", type=int, help="threads; the weights are the same for any number")
    options = parser.parse_args()
    for stage in STAGES:
        if not options.only or stage.label in options.only:
            run_stage(stage, options.jobs)


if __name__ == "__main__":
    main()
