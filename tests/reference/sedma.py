"""Sedma, its stakes and matches, and its greedy policy. A move is a set of card names; the empty set stops."""

from fractions import Fraction

from . import DECK, RANKS, ascending, clockwise, rank

DEFAULTS = {"pairs": True, "continuation": "always", "burn": "player", "match": "deal"}
DEFAULTS |= {"next_opener": "winner", "last_trick": "ten", "open_partners": False}


def deck(players):
    removed = {"8C", "8D"} if players == 3 else set()
    return [card for card in DECK if rank(card) in RANKS[RANKS.index("7") :] and card not in removed]


def is_point_card(card):
    return rank(card) in ("10", "A")


def shares(totals):
    """What each side scores if the highest total wins."""
    top = max(totals)
    return [Fraction(total == top, totals.count(top)) for total in totals]


class Sedma:
    """One deal. `points`, `tricks`, `wins` and `stakes` are by side."""

    def __init__(self, hands, stock, rules, opener=0):
        self.rules = DEFAULTS | rules
        self.players = len(hands)
        self.sides = 2 if self.players == 4 and self.rules["pairs"] else self.players
        self.hands = [set(hand) for hand in hands]
        self.stock = list(stock)
        self.opener = self.leader = self.holder = self.turn = opener
        self.trick = []  # (seat, card), in the order played
        self.history = []  # the same, for the whole deal
        self.leads = set()
        self.points, self.tricks = [0] * self.sides, [0] * self.sides
        self.all_points = 90 if self.rules["last_trick"] == "ten" else 80
        self.end = None

    def side(self, seat):
        return seat % self.sides

    def by_seat(self, by_side):
        return [by_side[self.side(seat)] for seat in range(self.players)]

    @property
    def led(self):
        return rank(self.trick[0][1]) if self.trick else None

    @property
    def played(self):
        return [{card for who, card in self.history if who == seat} for seat in range(self.players)]

    @property
    def is_continuing(self):
        return bool(self.trick) and self.turn == self.leader

    @property
    def partner_hand(self):
        is_open = self.rules["open_partners"] and self.sides < self.players
        return self.hands[(self.turn + 2) % 4] if is_open else set()

    @property
    def wins(self):
        return shares(self.points)

    @property
    def stakes(self):
        winners = [share > 0 for share in self.wins]
        if all(winners):
            stake = 0
        elif self.end == "burn":
            stake = 4 if self.sides < self.players else 1
        elif max(self.tricks) == sum(self.tricks):
            stake = 3
        else:
            stake = 2 if max(self.points) == self.all_points else 1
        return [stake * won for won in winners]

    def takes(self, card):
        return rank(card) in (self.led, "7")

    def legal_moves(self):
        hand = ascending(self.hands[self.turn])
        if self.is_continuing:
            return [set(), *({card} for card in hand if self.takes(card))]
        return [{card} for card in hand]

    def is_legal(self, move):
        return move in self.legal_moves()

    def play(self, move):
        assert self.is_legal(move)
        if not move:
            self._finish_trick()
            return
        seat, (card,) = self.turn, move
        self.hands[seat].remove(card)
        if not self.trick:
            self.leads.add(card)
        self.trick.append((seat, card))
        self.history.append((seat, card))
        if self.takes(card):
            self.holder = seat
        if self._burns(seat, card):
            self.points = [0] * self.sides
            self.points[self.side(seat)] = self.all_points + (4 if self.sides < self.players else 0)
            self.end = "burn"
            return
        self.turn = (seat + 1) % self.players
        if self.turn == self.leader and not self._may_continue():
            self._finish_trick()

    def _burns(self, seat, card):
        counted = {
            "player": [other for who, other in self.trick if who == seat],
            "side": [other for who, other in self.trick if self.side(who) == self.side(seat)],
            "in-a-row": [other for _, other in self.trick[-4:]],
            "off": [],
        }[self.rules["burn"]]
        return [rank(other) for other in counted].count(rank(card)) == 4

    def _may_continue(self):
        behind = self.side(self.holder) != self.side(self.leader)
        allowed = {"always": True, "behind": behind, "never": False}[self.rules["continuation"]]
        return allowed and any(self.takes(card) for card in self.hands[self.leader])

    def _finish_trick(self):
        side = self.side(self.holder)
        self.points[side] += 10 * sum(is_point_card(card) for _, card in self.trick)
        self.tricks[side] += 1
        self.trick = []
        self.leader = self.turn = self.holder
        for seat in clockwise(self.holder, self.players) * 4:
            if self.stock and len(self.hands[seat]) < 4:
                self.hands[seat].add(self.stock.pop(0))
        if not any(self.hands):
            self.points[side] += self.all_points - 80
            self.end = "finished"


class Match:
    """The deals of one game. `totals` and `wins` are by side."""

    def __init__(self, rules, sides):
        self.kind, _, target = (DEFAULTS | rules)["match"].partition(":")
        self.target = int(target or 1)
        self.totals = [0] * sides
        self.deals = self.opener = 0

    def add(self, deal):
        gains = {"wins": deal.wins, "stakes": deal.stakes}.get(self.kind, deal.points)
        self.totals = [total + gain for total, gain in zip(self.totals, gains, strict=True)]
        self.deals += 1
        rotates, seats = deal.rules["next_opener"] == "rotate", clockwise(deal.opener + 1, deal.players)
        self.opener = next(seat for seat in seats if rotates or deal.wins[deal.side(seat)])

    @property
    def is_over(self):
        if self.kind in ("deal", "deals"):
            return self.deals == self.target
        return max(self.totals) >= self.target and self.totals.count(max(self.totals)) == 1

    @property
    def wins(self):
        return shares(self.totals)


def by_cost(cards):
    """Blanks, then point cards, then sevens, each lowest first."""
    return sorted(ascending(cards), key=lambda card: (rank(card) == "7", is_point_card(card)))


def greedy(game):
    hand = by_cost(game.hands[game.turn])
    if not game.trick:
        ranks = [rank(card) for card in hand if rank(card) != "7"]
        return {max(hand, key=lambda card: ranks.count(rank(card)))}
    ours = game.side(game.holder) == game.side(game.turn)
    worth_it = any(is_point_card(card) for _, card in game.trick)
    takers = [card for card in hand if rank(card) == game.led]
    takers += [card for card in hand if rank(card) == "7" and worth_it]
    if game.is_continuing:
        return {takers[0]} if worth_it and not ours else set()
    preferred = [card for card in hand if is_point_card(card)] if ours else takers
    return {(preferred or hand)[0]}
