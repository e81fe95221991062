"""Numbers and settings as people read them."""

import re
from collections.abc import Iterable, Sequence

from simcards.report.blocks import FLAG
from simcards.report.plots import Basis
from simcards.report.rows import FLAGGED_RATE, CountedRow, SetupRow, distinct, grouped
from simcards.text import listed, plural

LEAD_WORDS = 50
GAINED = "games gained in 100"  # by winning more of them, or by losing fewer
NUMBERS = ("none", "one", "two", "three", "four", "five", "six")
_RARE = 0.01


def percent(rate: float, decimals: int = 2) -> str:
    """Returns a rate as a percentage. A rare event keeps two significant digits."""
    while 0 < rate * 100 < 10 ** (1 - decimals) and decimals < 9:
        decimals += 1
    return f"{rate * 100:.{decimals}f}%"


def share_of(rate: float, noun: str) -> str:
    """Returns words such as "4.2% of deals", or for a rare event "1 deal in 12,000"."""
    if rate >= _RARE:
        return f"{percent(rate, 1)} of {noun}s"
    return f"1 {noun} in {float(f'{1 / rate:.2g}'):,.0f}" if rate else f"no {noun}"


def share_span(rates: Iterable[float], noun: str) -> str:
    """Returns the lowest and the highest share, as in "between 1 deal in 12,000 and 4.2% of deals"."""
    lowest, *_, highest = sorted([*rates] * 2)
    ends = distinct(share_of(rate, noun) for rate in (lowest, highest))
    if len(ends) == 1:
        return ends[0]
    if lowest >= _RARE:
        return f"{percent(lowest, 1)} to {ends[1]}"
    return f"between {ends[0]} and {ends[1]}" if lowest else f"up to {ends[1]}"


def in_hundred(effect: float, decimals: int = 2) -> str:
    """Returns a difference of rates as games in 100, with its sign."""
    text = f"{effect * 100:+.{decimals}f}"
    return text if float(text) else text[1:]


def counts_losses(rows: Iterable[SetupRow]) -> bool:
    """Returns whether people count the games that they lose in every game of these rows."""
    return all(row.setup.game.counts_losses for row in rows)


def as_counted(row: SetupRow, win_rate: float) -> float:
    """Returns the share of games lost where that is what people count, and otherwise the win rate."""
    return 1 - win_rate if counts_losses([row]) else win_rate


def gains_in_words(row: SetupRow, effects: Sequence[float]) -> str:
    """Returns words such as "0.3 to 1.1 more losses in 100 games", for effects that all have one sign."""
    sizes = sorted(abs(100 * effect) for effect in effects)
    decimals = 1 if sizes[0] >= 0.095 else 2
    amount = " to ".join(distinct(f"{size:.{decimals}f}" for size in (sizes[0], sizes[-1])))
    is_more = (effects[0] > 0) != counts_losses([row])
    return f"{amount} {'more' if is_more else 'fewer'} {'losses' if counts_losses([row]) else 'wins'} in 100 games"


def results_in_words(row: SetupRow, win_rate: float, other: float) -> tuple[str, str, str]:
    """Returns a verb and two results, such as "lose", "23 games in 100" and "25".

    They are counted in 1,000 where rounding would distort their difference.
    """
    rates = as_counted(row, win_rate), as_counted(row, other)
    gap, rounded_gap = 100 * (rates[0] - rates[1]), round(100 * rates[0]) - round(100 * rates[1])
    is_faithful = abs(rounded_gap - gap) <= abs(gap) / 4 and all(0.005 < rate < 0.995 for rate in rates)
    whole = 100 if is_faithful else 1_000
    first, second = (round(whole * rate) for rate in rates)
    return "lose" if counts_losses([row]) else "win", f"{plural(first, 'game')} in {whole:,}", f"{second:,}"


def fitting(*versions: str) -> str:
    """Returns the first version that is short enough for a lead, or else the last."""
    return next((each for each in versions if len(each.split()) <= LEAD_WORDS), versions[-1])


def policy_name(label: str) -> str:
    """Returns a policy's label without its settings."""
    return re.sub(r":\w+=[^:]*$", "", label)


def capitalised(text: str) -> str:
    """Returns the text with a capital at its start."""
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    """Returns a sentence as it goes on after a comma or a colon."""
    return text[:1].lower() + text[1:]


def sentence(text: str) -> str:
    """Returns the text with a capital, and with a full stop unless it ends a sentence already."""
    return capitalised(text if text.endswith((".", "!", "?")) else f"{text}.")


def table_sizes(sizes: Iterable[int]) -> str:
    """Returns words such as "2 to 6 players" or "2 or 4 players"."""
    ordered = sorted(set(sizes))
    is_run = len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1
    return f"{ordered[0]} to {ordered[-1]} players" if is_run else f"{listed(ordered, 'or')} players"


def setting(rows: Sequence[SetupRow]) -> str:
    """Returns the game, the table sizes and the rules of these rows, in words."""
    parts = []
    for game, own in grouped(rows, lambda row: row.setup.game).items():
        rules = distinct(row.setup.rules_label for row in own)
        named = listed(rules) if len(rules) <= 2 else f"{len(rules)} sets of rules"
        parts.append(f"{game.title}, {sizes_of(own)}, {named}")
    return "; ".join(parts)


def table_of(row: SetupRow) -> str:
    """Returns words such as "a table of four"."""
    return f"a table of {NUMBERS[row.players]}"


def sizes_of(rows: Iterable[SetupRow]) -> str:
    return table_sizes(row.players for row in rows)


def basis(rows: Sequence[SetupRow]) -> Basis:
    """Returns what a footer says of the games behind these rows."""
    games = ""
    if counts := sorted(row.games for row in rows if isinstance(row, CountedRow)):
        is_even = counts[-1] - counts[0] <= max(6, counts[0] // 1000)  # rounding up to whole deals
        amount = plural(counts[0], "game") if is_even else f"{counts[0]:,} to {counts[-1]:,} games"
        is_by_policy = all(isinstance(row, CountedRow) and row.is_a_sum for row in rows)
        games = f"{amount} for each {'policy' if is_by_policy else 'rate'}"
    return Basis(setting(rows), games, flag_note(rows))


def flag_note(rows: Iterable[SetupRow]) -> str:
    """Returns the note that explains the mark on these rows' figures, or nothing if none is flagged."""
    endings = distinct(f"{row.setup.game.unusual_end}s" for row in rows if row.is_flagged)
    if not endings:
        return ""
    return f"{FLAG} Over {FLAGGED_RATE:.0%} of the games behind this number were {listed(endings, 'or')}."
