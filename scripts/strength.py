"""Measures the strong players on seeds that tuning and training never used. Prints the Markdown tables of the docs."""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from markdown_tables import Row, print_table

import simcards
from simcards.commands.adviser import Adviser
from simcards.players.entrant import Entrant
from simcards.run.playouts import Position
from simcards.table.playthrough import Playthrough

SEED = 1
ATTACKERS = Path(__file__).with_name("attackers.py")
TABLES = [*(("maija", players) for players in range(2, 7)), *(("sedma", players) for players in range(2, 5))]
HEADINGS = ["Maija, 2", "3", "4", "5", "6", "Sedma, 2", "3", "pairs"]
HEURISTICS = {
    "maija": ["random", "greedy", "hider", "saver", "cautious", "aggressive"],
    "sedma": ["random", "greedy", "cautious", "aggressive"],
}
MATCHUPS = [("master", "greedy"), ("master", "expert"), ("expert", "greedy")]
GAMES_AGAINST_SEARCH = {"maija": "3k", "sedma": "8k"}
HOUSE_RULES: dict[str, dict[str, Any]] = {
    **{name: {"variant": name} for name in ("six-card", "agreed-trump", "marriage", "three-card", "three-card-maija")},
    "attack_limit=defender": {"rules": {"attack_limit": "defender"}},
}
GRANDMASTERS_GAMES = (1_000, 1_500, 4_000, 3_000, 3_000, 24_000, 12_000, 24_000)
STALEMATES = 60
MATCH = {"match": "deals:10"}
# The victim, the game, the attacker, the table sizes, the games for each, and the rules.
ATTACKS: list[tuple[str, str, str, tuple[int, ...], str, dict[str, str]]] = [
    ("master", "maija", "late_thinker", (3, 4, 6), "3k", {}),
    ("master", "sedma", "leveller", (2, 4), "10k", MATCH),
    ("grandmaster", "maija", "late_thinker", (4,), "1k", {}),
    ("grandmaster", "maija", "hoarder", (2,), "200", {}),
    ("grandmaster", "sedma", "master", (2, 4), "12k", {}),
]
# The games that take about five minutes of one core, against `expert` and against `master`.
RESPONSES = {
    ("maija", 2): (1_000_000, 1_000_000),
    ("maija", 4): (3_500_000, 2_800_000),
    ("sedma", 2): (4_300_000, 3_000_000),
    ("sedma", 4): (4_000_000, 3_500_000),
}


def effect(game: str, players: int, policy: str, baseline: str, games: str, **options: Any) -> Any:
    result = simcards.compare(game, policy, baseline, players=players, games=games, seed=SEED, **options)
    return next(result.tables["effects"].itertuples())


def rate(row: Any) -> str:
    return f"{100 * row.policy_rate:.1f} ± {50 * (row.policy_rate_high - row.policy_rate_low):.1f}"


def gain(row: Any) -> str:
    return f"{100 * row.effect:+.1f} ± {50 * (row.ci_high - row.ci_low):.1f}"


def against(game: str, players: int, policy: str, field: str, games: str, **options: Any) -> Any:
    """Returns the policy's row against the field. It is its own baseline, so the field never plays alone."""
    return effect(game, players, policy, policy, games, field=field, **options)


def matchups() -> None:
    def rows() -> Iterator[Row]:
        yield ["par", *(f"{100 * against(*at, 'greedy', 'greedy', '12').par:.1f}" for at in TABLES)]
        for policy, field in MATCHUPS:
            yield [f"`{policy}` against `{field}`", *(rate(against(*at, policy, field, "200k")) for at in TABLES)]
        for policy in ("master", "expert"):
            rates = ([against(*at, policy, field, "50k") for field in HEURISTICS[at[0]]] for at in TABLES)
            lowest = (min(row, key=lambda each: each.policy_rate) for row in rates)
            yield [f"`{policy}` against its hardest simple field", *map(rate, lowest)]

    print_table("Win rates", ["", *HEADINGS], rows())


def search() -> None:
    rates = (rate(against(*at, "master", "search", GAMES_AGAINST_SEARCH[at[0]])) for at in TABLES)
    print_table("Win rates", ["", *HEADINGS], [["`master` against `search`", *rates]])
    rates = (rate(against(*at, "search", "expert", "1200")) for at in TABLES)
    print_table("Win rates", ["", *HEADINGS], [["`search` against `expert`", *rates]])


def handbook() -> None:
    rows = (
        [f"`{policy}` against `{field}`", *(rate(against(*at, policy, field, games)) for at in TABLES)]
        for field, games in (("expert", "200k"), ("master", "50k"))
        for policy in ("handbook", "primer")
    )
    print_table("Win rates", ["", *HEADINGS], rows)


def hoarders() -> None:
    fields = [("hoarder", "1k"), ("hoarding_search", "500")]
    rows = (
        [f"`{policy}`", *(rate(against("maija", 2, policy, f"{ATTACKERS}:{field}", games)) for field, games in fields)]
        for policy in ("expert", "search", "master")
    )
    print_table("Two-player Maija against hoarders", ["", *(f"`{field}`" for field, _ in fields)], rows)


def grandmaster() -> None:
    gains, speeds = [], []
    for at, games in zip(TABLES, GRANDMASTERS_GAMES, strict=True):
        effect(*at, "grandmaster", "master", "1")  # compiles
        started = time.process_time()
        gains.append(gain(effect(*at, "grandmaster", "master", str(games))))
        speeds.append(f"{games / (time.process_time() - started):.0f}")
    print_table("grandmaster among masters", ["", *HEADINGS], [["gain", *gains], ["games a CPU second", *speeds]])


def attacks() -> None:
    def rows() -> Iterator[Row]:
        for victim, game, attacker, sizes, games, rules in ATTACKS:
            name = attacker if attacker.endswith("master") else f"{ATTACKERS}:{attacker}"
            found = (against(game, players, name, victim, games, rules=rules) for players in sizes)
            cells = [
                f"{row.players}: {100 * (row.policy_rate - row.par):+.1f} ±{rate(row).split('±')[1]}" for row in found
            ]
            yield [f"`{victim}`", game, f"`{attacker}`", str(rules or ""), ", ".join(cells)]

    print_table("What an attack gains over par", ["victim", "game", "attacker", "rules", "by players"], rows())


def house_rules() -> None:
    rows = (
        [
            f"`{name}`",
            *(f"{100 * against(*at, 'master', 'expert', '60k', **rules).policy_rate:.1f}" for at in TABLES[:5]),
        ]
        for name, rules in HOUSE_RULES.items()
    )
    print_table("master against expert", ["Maija's rules", *map(str, range(2, 7))], rows)
    alone = against("sedma", 4, "master", "expert", "60k", rules={"pairs": False})
    print(f"\nSedma, four alone: {rate(alone)}")


def stalemates() -> None:
    endings = simcards.simulate("maija", "master", players="2-6", games="50k", seed=SEED).tables["endings"]
    rows = ([str(row.players), f"{100 * row.rate:.2f}"] for row in endings.itertuples() if row.end == "stalemate")
    print_table("Stalemates among masters", ["players", "percent"], rows)
    records = simcards.replay("maija", "master", players=3, find="stalemate", games=STALEMATES, seed=SEED)
    unsound = sum(map(_could_be_bettered, records))
    print(f"\nIn {unsound} of {len(records)} stalemates of three, somebody had a clearly better move.")


def _could_be_bettered(record: Any) -> bool:
    """Returns whether `hint` finds a better move than one of those in a round early in a stalemate."""
    master = Entrant.of(simcards.maija.master)
    turns = islice(Playthrough.from_record(record).history(), len(record["moves"]) - 180, len(record["moves"]) - 174)
    for key, (table, move) in enumerate(turns):
        rows = Adviser(table.setup, master, master, threads=1).rank(Position.of(table.view()), 200, key)
        if any(row.move == simcards.cards.show(move) and not row.could_be_best for row in rows):
            return True
    return False


def responses() -> None:
    def rows() -> Iterator[Row]:
        for (game, players), lengths in RESPONSES.items():
            cells = []
            for field, games in zip(("expert", "master"), lengths, strict=True):
                started = time.process_time()
                result = simcards.train(game, against=field, start="master", players=players, games=games)
                minutes = (time.process_time() - started) / 60
                cells.append(f"{gain(next(result.tables['effects'].itertuples()))} ({minutes:.1f} min)")
            yield [game, str(players), *cells]

    print_table("What a best response gains over par", ["game", "players", "`expert`", "`master`"], rows())


PARTS = {
    part.__name__: part
    for part in (matchups, search, grandmaster, handbook, hoarders, attacks, house_rules, stalemates, responses)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="default: all")
    for name in parser.parse_args().only or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
