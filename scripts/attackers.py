"""Small players that each go for some weakness of the strong ones."""

from simcards import Rng, cards, maija, sedma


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


@maija.policy
def late_thinker(view: maija.View, rng: Rng) -> int:
    """Plays as `master` until the stock is gone, and then tries its four likeliest moves on 60 even deals."""
    if view.stock_size:
        return maija.master(view, rng)
    tried = [(move, score) for move, score in maija.rated_moves(view)[:4] if score > -5]
    totals = [1.2 * score for _, score in tried]
    for _ in range(60 * (len(tried) > 1)):
        deal = maija.imagine(view, rng)
        for index in range(len(tried)):
            world = deal.copy()
            world.play(tried[index][0])
            while not world.over:
                world.play(maija.master(world.view(), rng))
            totals[index] += world.wins[view.seat]
    return tried[totals.index(max(totals))][0]


@sedma.policy
def leveller(view: sedma.View, rng: Rng) -> int:
    """Tells `master` that the deal's score is level, so that it fights for every point."""
    each = min((view.points[0] + view.points[1]) // 20 * 10, 40)
    partners = each * (view.players == 4)
    level = sedma.View(
        view.hand, view.legal, view.trick, view.led, view.leads, view.can_stop, view.seat, view.players,
        view.stock_size, view.leader, view.holder, view.played, view.order, (each, each, partners, partners),
        view.match_score, view.deals_played, view.rules, view.partner_hand,
    )  # fmt: skip
    return sedma.master(level, rng)
