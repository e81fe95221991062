"""Musta Maija and its greedy policy. A move is a set of card names."""

from fractions import Fraction

from . import RANKS, ascending, clockwise, rank, suit

MAIJA = "QS"
DEFAULTS = {
    "hand": 5,
    "stock": True,
    "maija_dealt": False,
    "trump": "turned",
    "open_maija": False,
    "attack_limit": "hand",
}
AGREED = {"clubs": "C", "diamonds": "D", "hearts": "H"}


def beats(card, other, trump):
    if MAIJA in (card, other):
        return False
    if suit(card) == suit(other):
        return RANKS.index(rank(card)) > RANKS.index(rank(other))
    return suit(card) == trump


def can_pair(beaten, beaters, trump):
    """Whether each card can be given a beater of its own, if need be by moving those of the others."""
    targets = {}

    def give(card, tried):
        for beater in beaters:
            if beater not in tried and beats(beater, card, trump):
                tried.add(beater)
                if beater not in targets or give(targets[beater], tried):
                    targets[beater] = card
                    return True
        return False

    return all(give(card, set()) for card in beaten)


class Maija:
    """One game. `undealt` is top first, so a turned trump card is its last."""

    def __init__(self, hands, undealt, rules, opener=0):
        self.rules = DEFAULTS | rules
        self.players = len(hands)
        self.hands = [set(hand) for hand in hands]
        self.stock = list(undealt) if self.rules["stock"] else []
        self.trump_card = undealt[-1] if self.rules["trump"] == "turned" else None
        self.trump = suit(self.trump_card) if self.trump_card else AGREED.get(self.rules["trump"])
        self.table, self.discards = set(), set()
        self.shown = set()  # cards whose whereabouts everybody has been able to follow
        if self.trump_card:
            self.shown.add(self.trump_card)
        if self.rules["open_maija"]:
            self.shown.add(MAIJA)
        self.unmarried = set()  # seats that had no marriage to show, and have taken no card since
        self.idle = 0
        self.end = None
        self._start_attack(opener)

    @property
    def turn(self):
        return self.defender if self.table else self.attacker

    @property
    def limit(self):
        held = len(self.hands[self.defender])
        return held if self.rules["attack_limit"] == "defender" else min(self.rules["hand"], held)

    @property
    def known(self):
        return [hand & self.shown for hand in self.hands]

    @property
    def holders(self):
        return [seat for seat in range(self.players) if self.hands[seat]]

    @property
    def scores(self):
        left = 1 - Fraction(1, len(self.holders)) if self.holders else None
        return [left if hand else 1 for hand in self.hands]

    def is_legal(self, move):
        hand = self.hands[self.turn]
        if not self.table:
            return move <= hand and 1 <= len(move) <= self.limit and len({suit(card) for card in move}) == 1
        beaten, beaters = list(move & self.table), move - self.table
        if not beaters <= hand or len(beaters) != len(beaten):
            return False
        return can_pair(beaten, beaters, self.trump)

    def play(self, move):
        assert self.is_legal(move)
        if self.table:
            self._defend(move)
        else:
            self._attack(move)

    def _attack(self, move):
        self.before = self._progress()
        self.hands[self.attacker] -= move
        self.table = set(move)
        self.shown |= move
        self._draw(self.attacker)
        self._show_marriage(self.defender)

    def _defend(self, move):
        picked_up = self.table - move
        self.hands[self.defender] = (self.hands[self.defender] - move) | picked_up
        if picked_up:
            self.unmarried.discard(self.defender)
        self.discards |= move
        self.table = set()
        self._draw(self.defender)
        self.idle = self.idle + 1 if self._progress() == self.before else 0
        if len(self.holders) <= 1:
            self.end = "finished"
        elif self.idle == 100:
            self.end = "stalemate"
        elif self.hands[self.defender] and not picked_up:
            self._start_attack(self.defender)
        else:
            self._start_attack(self._next_holder(self.defender))

    def _progress(self):
        return len(self.discards), len(self.stock), len(self.holders)

    def _start_attack(self, seat):
        self.attacker, self.defender = seat, self._next_holder(seat)
        self._show_marriage(seat)

    def _next_holder(self, seat):
        return next(other for other in clockwise(seat + 1, self.players) if self.hands[other])

    def _draw(self, seat):
        while self.stock and len(self.hands[seat]) < self.rules["hand"]:
            self.hands[seat].add(self.stock.pop(0))
            self.unmarried.discard(seat)

    def _show_marriage(self, seat):
        for candidate in "CDH":
            couple = {"K" + candidate, "Q" + candidate}
            if self.rules["trump"] == "marriage" and self.trump is None and couple <= self.hands[seat]:
                self.trump = candidate
                self.shown |= couple
        self.unmarried = set() if self.trump else self.unmarried | {seat}


def greedy(game, hide_until=52, save_trumps=False):
    hand = ascending(game.hands[game.turn])
    if game.table:
        return _greedy_defence(game, hand, saving=save_trumps and game.stock and game.idle < 6)
    others = [card for card in hand if card != MAIJA]
    if MAIJA in hand and (len(game.stock) <= hide_until or not others):
        return set([MAIJA, *(card for card in others if suit(card) == "S")][: game.limit])
    plain = [card for card in others if suit(card) != game.trump]
    if not plain:
        return {others[0]}
    return set([card for card in plain if suit(card) == suit(plain[0])][: game.limit])


def _greedy_defence(game, hand, saving):
    move = set()
    for target in ascending(game.table):
        beaters = [card for card in hand if card not in move and beats(card, target, game.trump)]
        same_suit = [card for card in beaters if suit(card) == suit(target)]
        choices = same_suit if same_suit or saving else beaters
        if choices:
            move |= {target, choices[0]}
    return move
