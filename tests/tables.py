"""A table of either game, driven through its engine in plain Python and spoken to in card names."""

from fractions import Fraction
from itertools import product

from hypothesis import settings
from reference import DECK

from simcards.core.game import LEGAL, PLAYING, WIN
from simcards.core.streams import Rng, deck_key, game_key, restart
from simcards.games import find_game

BITS = {card: 1 << place for place, card in enumerate(DECK)}
repeatable = settings(derandomize=True, deadline=None, database=None)


def mask(cards):
    """The bits of some cards, given as names or as one string of them."""
    return sum(BITS[card] for card in (cards.split() if isinstance(cards, str) else cards))


def named(bits):
    return {card for card, bit in BITS.items() if bits & bit}


def stream(key):
    rng = Rng()
    restart(rng, key)
    return rng


def every(**options):
    return [dict(zip(options, values, strict=True)) for values in product(*options.values())]


MAIJA_RULES = every(
    hand=[3, 4, 5, 6],
    stock=[True, False],
    maija_dealt=[False, True],
    trump=["turned", "clubs", "diamonds", "hearts", "marriage"],
    open_maija=[False, True],
)
SEDMA_RULES = every(
    pairs=[True, False],
    continuation=["always", "behind", "never"],
    burn=["player", "side", "in-a-row", "off"],
    match=["deal", "deals:2", "points:60", "wins:2", "stakes:2"],
)


class Table:
    def __init__(self, game, players, rules=None):
        self.game = find_game(game)
        self.engine, self.notation = self.game.engine, self.game.notation
        self.setup = self.game.setup(players, rules)
        self.state = self.setup.new_state()
        self.seats = range(players)
        self.engine.begin_game(self.state)

    def shuffled(self, seed, number=0, deal=0):
        """The deck that the simulator would use: each seat's hand in turn, then the stock, top first."""
        self.engine.shuffle(self.state, stream(deck_key(game_key(seed, number), deal)))
        return [DECK[card.bit_length() - 1] for card in self.notation.read_deck(self.state)]

    def stacked(self, hands, top="", bottom=""):
        """A deck with these hands, and a stock that has the other cards, lowest first, between `top` and `bottom`."""
        assert all(len(hand.split()) == self.notation.hand_size(self.setup) for hand in hands)
        first, last = " ".join([*hands, top]).split(), bottom.split()
        pack = named(self.notation.pack(self.setup))
        deck = [*first, *(card for card in DECK if card in pack and card not in first + last), *last]
        assert sorted(deck) == sorted(pack)
        return deck

    def split(self, deck):
        """A deck's hands and its stock."""
        size = self.notation.hand_size(self.setup)
        return [deck[size * seat : size * (seat + 1)] for seat in self.seats], deck[size * len(self.seats) :]

    def deal(self, deck):
        self.notation.write_deck(self.state, [BITS[card] for card in deck])
        self.engine.deal(self.state)
        return self

    def allows(self, cards):
        return self.engine.fault(self.state, mask(cards)) == LEGAL

    def objection(self, cards):
        assert not self.allows(cards)
        return self.notation.explain(self.state, mask(cards))

    def play(self, *moves):
        for cards in moves:
            assert self.end is None
            assert self.allows(cards), self.objection(cards)
            self.engine.step(self.state, mask(cards))
        return self

    def choice(self, policy, rng=None):
        return named(policy(self.view, rng))

    @property
    def view(self):
        return self.game.view(self.state)

    @property
    def turn(self):
        return self.state.seat

    @property
    def hands(self):
        return [named(self.state.hands[seat]) for seat in self.seats]

    @property
    def end(self):
        return None if self.state.end == PLAYING else self.game.endings[self.state.end - 1]

    @property
    def result(self):
        return self.notation.result(self.state)

    @property
    def deal_scores(self):
        return [Fraction(self.engine.deal_score(self.state, seat), WIN) for seat in self.seats]

    def settle(self):
        """Books the deal. Returns the scores if that ends the game, and None if a match goes on."""
        if not self.engine.settle(self.state):
            return None
        return [Fraction(self.engine.score(self.state, seat), WIN) for seat in self.seats]
