"""Measures `expert` and `search` on a seed that tuning never used. Prints the Markdown tables of the docs."""

import simcards

SEED = 1
SETTINGS = (("maija", 2), ("maija", 4), ("sedma", 2), ("sedma", 4))
MATCHUPS = (("expert", "greedy", "1M"), ("search", "greedy", "10k"), ("search", "expert", "4k"))
HEURISTICS = {
    "maija": ("2-6", ["random", "greedy", "hider", "saver", "cautious", "aggressive"]),
    "sedma": ("2-4", ["random", "greedy", "cautious", "aggressive"]),
}


def cell(game: str, players: int, policy: str, field: str, games: str) -> str:
    [row] = (
        simcards.compare(game, policy, field, players=players, games=games, seed=SEED).tables["effects"].itertuples()
    )
    return f"{100 * row.policy_rate:.1f} ± {50 * (row.policy_rate_high - row.policy_rate_low):.1f}"


def main() -> None:
    print("| policy | field | games | Maija, 2 | Maija, 4 | Sedma, 2 | Sedma, pairs |")
    print("| --- " * 7 + "|")
    for policy, field, games in MATCHUPS:
        cells = " | ".join(cell(*setting, policy, field, games) for setting in SETTINGS)
        print(f"| `{policy}` | `{field}` | {games} | {cells} |", flush=True)
    print("\n| game | players | par | hardest field | `expert`'s win rate there |")
    print("| --- " * 5 + "|")
    for game, (players, fields) in HEURISTICS.items():
        effects = simcards.compare(game, "expert", "greedy", field=fields, players=players, games="200k", seed=SEED)
        for row in (
            effects.tables["effects"]
            .sort_values("policy_rate")
            .groupby("players")
            .head(1)
            .sort_values("players")
            .itertuples()
        ):
            print(f"| {game} | {row.players} | {100 * row.par:.1f} | `{row.field}` | {100 * row.policy_rate:.1f} |")


if __name__ == "__main__":
    main()
