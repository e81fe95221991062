"""Numbers and settings as people read them."""

from collections.abc import Iterable, Sequence

from simcards.results.charts import Basis
from simcards.results.rows import Played, Sampled, distinct, grouped
from simcards.text import listed


def percent(rate: float, decimals: int = 2) -> str:
    """A rare event keeps two significant digits."""
    while 0 < rate * 100 < 10 ** (1 - decimals) and decimals < 9:
        decimals += 1
    return f"{rate * 100:.{decimals}f}%"


def points(effect: float, decimals: int = 2) -> str:
    """A difference of rates, in percentage points."""
    text = f"{effect * 100:+.{decimals}f}"
    return text if float(text) else text[1:]


def points_span(effects: Iterable[float]) -> str:
    ordered = sorted(effects)
    decimals = 1 if max(map(abs, ordered)) >= 0.00995 and min(map(abs, ordered)) >= 0.0005 else 2
    return " to ".join(dict.fromkeys(points(effect, decimals) for effect in (ordered[0], ordered[-1])))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def table_sizes(sizes: Iterable[int]) -> str:
    ordered = sorted(set(sizes))
    is_run = len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1
    return f"{ordered[0]} to {ordered[-1]} players" if is_run else f"{listed(ordered, 'or')} players"


def rate_span(rates: Iterable[float]) -> str:
    ordered = sorted(rates)
    return " to ".join(distinct(percent(rate, 1) for rate in (ordered[0], ordered[-1])))


def setting(rows: Sequence[Played]) -> str:
    """Such as "Musta Maija, 2 to 6 players, default rules"."""
    parts = []
    for game, own in grouped(rows, lambda row: row.setup.game).items():
        rules = distinct(row.setup.rules_label for row in own)
        named = listed(rules) if len(rules) <= 2 else f"{len(rules)} sets of rules"
        parts.append(f"{game.title}, {sizes_of(own)}, {named}")
    return "; ".join(parts)


def sizes_of(rows: Iterable[Played]) -> str:
    return table_sizes(row.players for row in rows)


def basis(rows: Sequence[Played]) -> Basis:
    games = ""
    if counts := sorted(row.games for row in rows if isinstance(row, Sampled)):
        is_even = counts[-1] - counts[0] <= max(6, counts[0] // 1000)  # rounding up to whole deals
        games = f"{counts[0]:,}{'' if is_even else f' to {counts[-1]:,}'} games for each rate"
    return Basis(setting(rows), games, any(row.is_flagged for row in rows))
