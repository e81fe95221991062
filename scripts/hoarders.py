"""Musta Maija players that pick everything up while the stock lasts, which `expert` and `search` don't foresee."""

from simcards import Rng, cards, maija


@maija.policy
def hoarder(view: maija.View, rng: Rng) -> int:
    """Picks up and leads its lowest card until the stock is down to two. It then beats, and leads long suits."""
    is_early, plain = view.stock_size > 2, view.hand & ~view.trumps
    if view.table:
        return cards.NONE if is_early else maija.cheapest_defence(view.table, view.hand, view.trumps)
    if view.hand & maija.MAIJA:
        return maija.maija_attack(view)
    if not plain:
        return cards.lowest_n(view.hand, view.limit)
    if is_early:
        return cards.lowest(plain)
    _, longest = max([(cards.count(plain & suit), plain & suit) for suit in cards.SUITS])
    return cards.lowest_n(longest, view.limit)


@maija.policy
def hoarding_search(view: maija.View, rng: Rng) -> int:
    """Picks everything up until the stock is down to four cards, and otherwise plays as `search`."""
    return cards.NONE if view.table and view.stock_size > 4 else maija.search(view, rng)
