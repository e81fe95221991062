"""Tunes both experts against a mixed field, and writes what it found to results/tuning.

The values that it prints are `expert`'s defaults. The switches stay on, since each stands for an idea that a question
measures. Maija's `patience` stays low: a win rate doesn't notice how long the games drag on.
"""

import argparse
from pathlib import Path

import simcards
from simcards import maija, sedma

SEED = 1000  # published figures use seeds below this
GENERATIONS, TRIAL_GAMES = 80, "100k"
FULL_STOCK = 42  # the most cards that a stock has under the default rules

# Round numbers to start from, so that a run doesn't depend on the defaults that the last one led to.
MAIJA_START = {
    "hide_until": 52, "save_until": 5, "good_trump": 8, "good_card": 10, "length_weight": 5, "escort_weight": 5,
    "near_out": 2,
}  # fmt: skip
SEDMA_START = {
    "lead_bar": 1, "lead_backup": 1, "lead_clutter": 1, "lead_late": 1, "partner_help": 1, "seven_price": 1,
    "seven_backup": 1, "seven_risk": 1, "seven_fight": 1, "seven_decider": 1, "signal_trust": 1,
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
        tuned = result.tables["tuned"][["parameter", "start", "value"]].copy()
        # Any value from a full stock up means "at the first chance"; 52 means it with smaller hands too.
        tuned.loc[(tuned.parameter == "hide_until") & (tuned.value >= FULL_STOCK), "value"] = 52
        tuned.to_csv(folder / f"{game}.csv", index=False, lineterminator="\n")
        print(f"{game}: on fresh deals, a mean gain of {100 * result.tables['effects'].effect.mean():+.2f} points")
        print(tuned.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
