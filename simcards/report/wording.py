"""Numbers and settings as people read them."""

import re
from collections.abc import Iterable, Sequence

from simcards.report.plots import Basis
from simcards.report.rows import Played, Sampled, distinct, grouped
from simcards.text import listed, plural

LEAD_WORDS = 50


def percent(rate: float, decimals: int = 2) -> str:
    """A rare event keeps two significant digits."""
    while 0 < rate * 100 < 10 ** (1 - decimals) and decimals < 9:
        decimals += 1
    return f"{rate * 100:.{decimals}f}%"


def in_hundred(effect: float, decimals: int = 2) -> str:
    """A difference of rates, as games in 100, with its sign."""
    text = f"{effect * 100:+.{decimals}f}"
    return text if float(text) else text[1:]


def counts_losses(rows: Iterable[Played]) -> bool:
    return all(row.setup.game.counts_losses for row in rows)


def gain_unit(rows: Iterable[Played]) -> str:
    return "fewer games lost in 100" if counts_losses(rows) else "more games won in 100"


def as_counted(row: Played, win_rate: float) -> float:
    """The share of games lost, where that is what people count."""
    return 1 - win_rate if counts_losses([row]) else win_rate


def gains_in_words(row: Played, effects: Sequence[float]) -> str:
    """Such as "0.3 to 1.1 more losses in 100 games". The effects all have one sign."""
    sizes = sorted(abs(100 * effect) for effect in effects)
    amount = " to ".join(distinct(f"{size:.{1 if sizes[0] >= 0.095 else 2}f}" for size in (sizes[0], sizes[-1])))
    is_more = (effects[0] > 0) != counts_losses([row])
    return f"{amount} {'more' if is_more else 'fewer'} {'losses' if counts_losses([row]) else 'wins'} in 100 games"


def results_in_words(row: Played, win_rate: float, other: float) -> tuple[str, str, str]:
    """Such as "lose", "23 games in 100" and "25". They are in 1,000 where rounding would distort their difference."""
    rates = as_counted(row, win_rate), as_counted(row, other)
    gap, rounded_gap = 100 * (rates[0] - rates[1]), round(100 * rates[0]) - round(100 * rates[1])
    is_faithful = abs(rounded_gap - gap) <= abs(gap) / 4 and all(0.005 < rate < 0.995 for rate in rates)
    whole = 100 if is_faithful else 1_000
    first, second = (round(whole * rate) for rate in rates)
    return "lose" if counts_losses([row]) else "win", f"{plural(first, 'game')} in {whole:,}", f"{second:,}"


def fitting(*versions: str) -> str:
    """The first that is short enough for a lead, or else the last."""
    return next((each for each in versions if len(each.split()) <= LEAD_WORDS), versions[-1])


def policy_name(label: str) -> str:
    """Without its settings."""
    return re.sub(r":\w+=[^:]*$", "", label)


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
        amount = plural(counts[0], "game") if is_even else f"{counts[0]:,} to {counts[-1]:,} games"
        is_by_policy = all(isinstance(row, Sampled) and row.is_a_sum for row in rows)
        games = f"{amount} for each {'policy' if is_by_policy else 'rate'}"
    return Basis(setting(rows), games, any(row.is_flagged for row in rows))
