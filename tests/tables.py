"""A game in progress that is spoken to in card names, and whose decks can be stacked."""

from dataclasses import replace
from fractions import Fraction
from itertools import cycle, product
from pathlib import Path

from hypothesis import settings
from reference import DECK

from simcards.core.game import LEGAL, WIN
from simcards.core.streams import deck_key, game_key, stream
from simcards.games import find_game
from simcards.table.playthrough import Playthrough
from simcards.table.records import Deal

SAMPLES = Path(__file__).parent / "samples"
BITS = {card: 1 << place for place, card in enumerate(DECK)}
repeatable = settings(derandomize=True, deadline=None, database=None)


def mask(cards):
    """The bits of some cards, given as names or as one string of them."""
    return sum(BITS[card] for card in (cards.split() if isinstance(cards, str) else cards))


def named(bits):
    return {card for card, bit in BITS.items() if bits & bit}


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
# Every combination of the other options is above. Each of these meets every value of them, in a part of the cases.
MAIJA_RULES += [rules | {"attack_limit": "defender"} for rules in MAIJA_RULES[::3]]
_FURTHER = every(next_opener=["rotate", "winner"], last_trick=["off", "ten"], open_partners=[True, False])[:-1]
SEDMA_RULES += [rules | further for rules, further in zip(SEDMA_RULES, cycle(_FURTHER))]


def setup_id(setup):
    return f"{setup.game.name}-{setup.players}-{setup.rules_text}"


class NamedTable:
    def __init__(self, game, players, rules=None):
        self.setup = find_game(game).setup(players, rules)
        self.notation, self.seats = self.setup.game.notation, range(players)
        self.upcoming = Deal(self.setup, (), opener=0)

    def shuffled(self, seed, number=0, deal=0):
        """The deck that the simulator would use: each seat's hand in turn, then the stock, top first."""
        state = self.table.state.copy() if hasattr(self, "table") else self.setup.new_state()
        self.setup.game.engine.shuffle(state, stream(deck_key(game_key(seed, number), deal)))
        return [DECK[card.bit_length() - 1] for card in self.notation.read_deck(state)]

    def stacked(self, hands, top="", bottom=""):
        """A deck with these hands, and a stock that has the other cards, lowest first, between `top` and `bottom`."""
        assert all(len(hand.split()) == self.notation.hand_size(self.setup) for hand in hands)
        first, last = " ".join([*hands, top]).split(), bottom.split()
        pack = named(self.notation.pack(self.setup, 0))
        deck = [*first, *(card for card in DECK if card in pack and card not in first + last), *last]
        assert sorted(deck) == sorted(pack)
        return deck

    def split(self, deck):
        """A deck's hands and its stock."""
        size = self.notation.hand_size(self.setup)
        return [deck[size * seat : size * (seat + 1)] for seat in self.seats], deck[size * len(self.seats) :]

    def deal(self, deck):
        self.table = Playthrough.of_deal(replace(self.upcoming, deck=[BITS[card] for card in deck]))
        return self

    def objection(self, cards, owner=None):
        return self.notation.explain(self.state, mask(cards), owner)

    def allows(self, cards):
        return self.setup.game.engine.fault(self.state, mask(cards)) == LEGAL

    def play(self, *moves):
        for cards in moves:
            self.table.play(mask(cards))
        return self

    def choice(self, policy, rng=None):
        return named(policy(self.view, rng))

    @property
    def state(self):
        return self.table.state

    @property
    def view(self):
        return self.table.view()

    @property
    def turn(self):
        return self.table.seat

    @property
    def hands(self):
        return [named(self.table.view(seat).hand) for seat in self.seats]

    @property
    def end(self):
        return self.table.outcome["end"] if self.table.over else None

    @property
    def result(self):
        return {name: self.table.outcome[name] for name in self.setup.game.scores}

    @property
    def deal_scores(self):
        return [Fraction(share).limit_denominator(WIN) for share in self.table.wins]

    def settle(self):
        """Books the deal. Returns the scores if that ends the game, and None if a match goes on."""
        game, (state, is_over) = self.setup.game, self.table.settled()
        if game.matches:
            score = game.matches.match_score(state)
            self.upcoming = replace(
                self.upcoming, opener=state.opener, match_score=score, deals_played=state.deals_played
            )
        return [Fraction(game.engine.score(state, seat), WIN) for seat in self.seats] if is_over else None
