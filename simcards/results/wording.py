"""Numbers and verdicts as people read them. Every sentence here is put together from measured rows."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from simcards.games import GAMES
from simcards.results.findings import Row, distinct, grouped
from simcards.text import listed, plural, spell

VERBS = {
    "helps": "helps",
    "hurts": "hurts",
    "no-difference": "makes no difference",
    "undecided": "is too close to call",
}


def percent(rate: float, decimals: int = 2) -> str:
    """A rare event keeps two significant digits."""
    while 0 < rate * 100 < 10 ** (1 - decimals) and decimals < 9:
        decimals += 1
    return f"{rate * 100:.{decimals}f}%"


def exact_percent(fraction: float) -> str:
    return f"{(Decimal(repr(fraction)) * 100).normalize():f}%"


def points(effect: float, decimals: int = 2) -> str:
    """A difference of rates, in percentage points."""
    text = f"{effect * 100:+.{decimals}f}"
    return text if float(text) else text[1:]


def points_span(effects: Iterable[float]) -> str:
    ordered = sorted(effects)
    decimals = 1 if max(map(abs, ordered)) >= 0.00995 and min(map(abs, ordered)) >= 0.0005 else 2
    return " to ".join(dict.fromkeys(points(effect, decimals) for effect in (ordered[0], ordered[-1])))


def short_count(count: int) -> str:
    for suffix, unit in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count and count % unit == 0:
            return f"{count // unit}{suffix}"
    return str(count)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def table_sizes(sizes: Iterable[int]) -> str:
    ordered = sorted(set(sizes))
    is_run = len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1
    return f"{ordered[0]} to {ordered[-1]} players" if is_run else f"{listed(ordered, 'or')} players"


def game_title(row: Row) -> str:
    return GAMES[row["game"]].title


def setting(rows: Sequence[Row]) -> str:
    """Such as "Musta Maija, 2 to 6 players, default rules"."""
    parts = []
    for own in grouped(list(rows), "game").values():
        rules = distinct(own, "rules")
        named = (
            listed([each or "default rules" for each in rules]) if len(rules) <= 2 else f"{len(rules)} sets of rules"
        )
        parts.append(f"{game_title(own[0])}, {table_sizes(distinct(own, 'players'))}, {named}")
    return "; ".join(parts)


def verdicts_by_size(rows: Sequence[Row], with_figures: bool = True) -> str:
    """Such as "helps with 2 players (+4.7 points) and hurts with 5 or 6 players (-1.1 to -0.3 points)"."""
    by_verdict = grouped(list(rows), "verdict")
    clauses = []
    for verdict, verb in VERBS.items():
        if own := by_verdict.get(verdict):
            figures = f" ({points_span(row['effect'] for row in own)} points)" if with_figures else ""
            clauses.append(f"{verb} with {table_sizes(distinct(own, 'players'))}{figures}")
    return listed(clauses)


def overall_verdicts(rows: Sequence[Row]) -> dict[str, list[int]]:
    """Table sizes by what all their rows add up to. Besides the verdicts: can-help, can-hurt and depends."""
    overall: dict[str, list[int]] = {}
    for players, own in grouped(list(rows), "players").items():
        verdicts = set(distinct(own, "verdict"))
        if len(verdicts) == 1:
            kind = verdicts.pop()
        elif {"helps", "hurts"} <= verdicts:
            kind = "depends"
        else:
            kind = "can-help" if "helps" in verdicts else "can-hurt" if "hurts" in verdicts else "undecided"
        overall.setdefault(kind, []).append(players)
    for sure, leaning in (("helps", "can-help"), ("hurts", "can-hurt")):
        if leaning in overall:  # the weaker claim is true of both, and shorter
            overall[leaning] += overall.pop(sure, [])
    return overall


def overall(rows: Sequence[Row]) -> str:
    """One predicate for rows that may span fields and rules, such as "helps with 2 players and hurts with 6"."""
    games = grouped(list(rows), "game")
    if len(games) > 1:
        return "; ".join(f"in {game_title(own[0])} {overall(own)}" for own in games.values())
    is_by_field = len(grouped(list(rows), "field", "players")) == len(rows)
    varies = "the opponents" if is_by_field else "the rules" if len(distinct(list(rows), "rules")) > 1 else "the player"
    verbs = {**VERBS, "can-help": "can help", "can-hurt": "can hurt", "depends": f"depends on {varies}"}
    return listed(f"{verbs[kind]} with {table_sizes(sizes)}" for kind, sizes in overall_verdicts(rows).items())


def never_differed(rows: Sequence[Row]) -> list[str]:
    """A row with a change of rules compares two sets of rules. Any other compares its two policies."""
    same = [row for row in rows if row["never_differed"] and row["policy"] != row["baseline"]]
    sentences = []
    for (policy, baseline, _), own in grouped(same, "policy", "baseline", "rules").items():
        if change := own[0].get("change"):
            claim = f"The rule {change} never changed the gain of {policy} over {baseline}"
        else:
            claim = f"{policy} and {baseline} never differed"
        sentences.append(f"{claim} in {plural(min(distinct(own, 'deals')), 'deal')} ({setting(own)}).")
    return sentences


def games_behind(rows: Sequence[Row]) -> str:
    """The start of a sentence, or nothing for rows that aren't rates of games."""
    counts = sorted({row["games"] for row in rows if "games" in row and "generation" not in row})
    if not counts:
        return ""
    is_even = counts[-1] - counts[0] <= max(6, counts[0] // 1000)  # rounding up to whole deals
    return f"{counts[0]:,}{'' if is_even else f' to {counts[-1]:,}'} games for each rate, "


def best_seat(seats: list[Row]) -> str:
    """For one table size."""
    best = max(seats, key=lambda row: row["win_rate"])
    size, par = table_sizes([best["players"]]), percent(best["par"], 1)
    if best["ci_low"] <= best["par"]:
        return f"With {size}, no seat is clearly above the par of {par}."
    top = [row for row in seats if row["win_rate"] == best["win_rate"]]
    who = f"seat{'s' * (len(top) > 1)} {listed(distinct(top, 'seat'))} ({listed(distinct(top, 'policy'))})"
    return f"With {size}, {who} won most: {percent(best['win_rate'], 1)}, where par is {par}."


def winner(standings: list[Row]) -> str:
    """For one table size."""
    leaders, best = [row["policy"] for row in standings if row["rank"] == 1], standings[0]
    if len(leaders) == len(standings):
        return "no policy is clearly ahead"
    if len(leaders) > 1:
        return f"{listed(leaders) if len(leaders) <= 3 else f'{len(leaders)} policies'} are tied at the top"
    return (
        f"{best['policy']} is strongest, winning {percent(best['win_rate'], 1)} where par is {percent(best['par'], 1)}"
    )


def rate_span(rows: list[Row]) -> str:
    rates = sorted(distinct(rows, "rate"))
    return " to ".join(dict.fromkeys(percent(rate, 1) for rate in (rates[0], rates[-1])))


def best_value(effects: list[Row], name: str = "") -> str:
    """The top of a sweep. `name` is a friendlier way to say its value."""
    best = max(effects, key=lambda row: row["effect"])
    if best["verdict"] != "helps":
        return f"No value of {best['parameter']} clearly improves on {best['baseline']}"
    gain = f"{points_span([best['effect']])} points with {table_sizes([best['players']])}"
    return f"The largest gain is {gain}, at {best['parameter']}={spell(best['value'])}" + f" ({name})" * bool(name)
