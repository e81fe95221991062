"""Tunes both experts against a mixed field, and writes what it found to results/tuning.

The values that it prints are `expert`'s defaults. The switches stay on, since each stands for an idea that a question
measures, and a win rate would not notice the stalemates that `avoid_stalemates` prevents.
"""

import argparse
from pathlib import Path

import simcards
from simcards import maija, sedma

SEED = 1000  # published figures use seeds below this
GENERATIONS, TRIAL_GAMES = 60, "150k"

# The starting points are written out, so that a run doesn't depend on the defaults that the last one led to.
MAIJA_START = {
    "hide_until": 0, "save_until": 2, "good_trump": 4, "good_card": 13, "length_weight": 4, "escort_weight": 11,
    "near_out": 2, "patience": 7,
}  # fmt: skip
SEDMA_START = {
    "lead_bar": 0.6, "lead_backup": 0.9, "lead_clutter": 0.3, "lead_late": 0.5, "partner_help": 0.2,
    "seven_price": 2.0, "seven_backup": 1.6, "seven_risk": 1.4, "seven_fight": 1.8, "seven_decider": 2.5,
    "signal_trust": 0.2,
}  # fmt: skip
TUNINGS = {
    "maija": (maija.expert.using(**MAIJA_START), "2-6", ["greedy", "hider", "saver", "cautious", "aggressive"]),
    "sedma": (sedma.expert.using(**SEDMA_START), "2-4", ["greedy", "cautious", "aggressive"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parent.parent / "results" / "tuning")
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    for game, (start, players, styles) in TUNINGS.items():
        result = simcards.tune(
            game,
            start,
            field=[*styles, start],
            only=list(start.settings),
            players=players,
            generations=GENERATIONS,
            trial_games=TRIAL_GAMES,
            games="200k",
            seed=SEED,
        )
        tuned = result.tables["tuned"][["parameter", "start", "value"]]
        tuned.to_csv(folder / f"{game}.csv", index=False, lineterminator="\n")
        print(f"{game}: on fresh deals, a mean gain of {100 * result.tables['effects'].effect.mean():+.2f} points")
        print(tuned.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
