"""The words of sentences about Musta Maija. A phrase that needs a memory isn't tried by `tips`."""

from simcards import cards
from simcards.core.vocabulary import NONE, SOME, Kind, Phrase, Vocabulary, at_least, at_most, either_side_of, exactly
from simcards.games.maija.measures import PLAIN, TRUMPS, AnyMove, Attack, Defence, Position
from simcards.games.maija.rules import MAIJA

_HIGH = sum(map(cards.of_rank, range(11, 15)))
_LOW = sum(map(cards.of_rank, range(2, 8)))

CARD = Kind("a card", "cards", cards.ALL, "anything")
HER = Kind("Maija", "Maija", MAIJA, "Musta Maija | queen of spades | her")
TRUMP = Kind("a trump", "trumps", cards.ALL | TRUMPS, "trump card")
PLAIN_CARD = Kind("a plain card", "plain cards", cards.ALL | PLAIN, "non-trump")
SPADE = Kind("a spade", "spades", cards.SPADES)
ACE = Kind("an ace", "aces", cards.ACES)
KING_OR_ACE = Kind("a king or ace", "kings or aces", cards.ACES | cards.of_rank(13), "ace or king")
HIGH_CARD = Kind("a jack or higher", "jacks or higher", _HIGH, "high card")
HIGH_TRUMP = Kind("a trump above 10", "trumps above 10", _HIGH | TRUMPS, "high trump")
LOW_CARD = Kind("a card below 8", "cards below 8", _LOW, "low card")
_KINDS = (
    *(CARD, HER, TRUMP, PLAIN_CARD, SPADE, ACE, KING_OR_ACE, HIGH_CARD, HIGH_TRUMP, LOW_CARD),
    Kind("a trump below 8", "trumps below 8", _LOW | TRUMPS, "low trump"),
    Kind("a king", "kings", cards.of_rank(13)),
    Kind("a queen", "queens", cards.of_rank(12)),
    Kind("a jack", "jacks", cards.of_rank(11)),
    Kind("the ace of trumps", "aces of trumps", cards.ACES | TRUMPS, "trump ace"),
    Kind("a heart", "hearts", cards.HEARTS),
    Kind("a diamond", "diamonds", cards.DIAMONDS),
    Kind("a club", "clubs", cards.CLUBS),
)

_LEAD = "(lead | attack with | pass [on])"
_PLAY = f"(play | {_LEAD})"  # where only a lead can be meant
_TAKE = "(pick up | take)"
_NO_TRUMPS = cards.ALL | PLAIN
_NEXT = "(next player | defender)"
_FEW = (SOME, at_least(2))

_ACTIONS = (
    Phrase(
        "lead {cards}",
        Attack.LED,
        f"{_LEAD} {{cards}} | pass {{cards}} on",
        tried=(SOME, exactly(1), at_least(3)),
        tried_kinds=(CARD, HER, TRUMP, SPADE, ACE, KING_OR_ACE, HIGH_CARD, LOW_CARD),
    ),
    Phrase("lead Maija alone", Attack.IS_ONLY, f"{_PLAY} Maija (alone | on her own | by herself)", cards=MAIJA),
    Phrase("lead my longest suit", Attack.IS_LONGEST, f"{_PLAY} [from] longest suit", meaning="trumps included"),
    Phrase(
        "lead my longest plain suit",
        Attack.IS_LONGEST,
        f"{_PLAY} [from] longest ((plain | non-trump) suit | suit (other than | except) trumps)",
        cards=_NO_TRUMPS,
    ),
    Phrase("lead my shortest suit", Attack.IS_SHORTEST, f"{_PLAY} [from] shortest suit", meaning="trumps included"),
    Phrase("lead my shortest plain suit", Attack.IS_SHORTEST, cards=_NO_TRUMPS),
    Phrase("lead my lowest card", Attack.HAS_LOWEST, f"{_LEAD} lowest [card]", meaning="by rank, alone or with others"),
    Phrase("lead my lowest plain card", Attack.HAS_LOWEST, cards=_NO_TRUMPS, meaning="alone or with others"),
    Phrase(
        "lead my highest card", Attack.HAS_HIGHEST, f"{_LEAD} highest [card]", meaning="by rank, alone or with others"
    ),
    Phrase("lead my highest plain card", Attack.HAS_HIGHEST, cards=_NO_TRUMPS, meaning="alone or with others"),
    Phrase("lead my lowest trump", Attack.HAS_LOWEST, cards=TRUMP.cards, meaning="alone or with others", tried=()),
    Phrase("lead my highest trump", Attack.HAS_HIGHEST, cards=TRUMP.cards, meaning="alone or with others", tried=()),
    Phrase(
        "lead as many cards of a suit as I may",
        Attack.SHORT_OF_LIMIT,
        f"{_LEAD} ((as many [cards] as | all) I (may | can) [of a suit] | as many [cards] as possible)",
        NONE,
    ),
    Phrase("lead all my cards of a suit", Attack.KEPT_OF_SUIT, "empty a suit | lead a whole suit", NONE),
    Phrase(
        "lead as many cards as the next player holds",
        Attack.SHORT_OF_DEFENDER,
        f"{_LEAD} as many [cards] as {_NEXT} (holds | has)",
        NONE,
    ),
    Phrase(
        "lead fewer cards than the next player holds",
        Attack.SHORT_OF_DEFENDER,
        f"{_LEAD} (fewer | less) [cards] than {_NEXT} (holds | has)",
        tried=(),
    ),
    Phrase("lead a single card", Attack.LED, f"{_LEAD} (single | lone) card", exactly(1), tried=()),
    Phrase("lead my last cards", Attack.KEPT, "lead my whole hand", NONE),
    Phrase("lead so as to keep {cards}", Attack.KEPT, tried_kinds=[TRUMP]),
    Phrase("lead so as to keep {n} suits", Attack.SUITS_KEPT, tried=(at_most(1), at_most(2))),
    Phrase("trump", Defence.TRUMPED_WITH, "ruff", meaning="beat a card of another suit with a trump"),
    Phrase(
        "trump with {cards}",
        Defence.TRUMPED_WITH,
        meaning="on another suit",
        tried=_FEW,
        tried_kinds=(CARD, HIGH_CARD, KING_OR_ACE),
    ),
    Phrase(
        "beat with {cards}",
        Defence.SPENT,
        "defend with {cards}",
        tried=_FEW,
        tried_kinds=(TRUMP, HIGH_TRUMP, ACE, KING_OR_ACE, SPADE),
    ),
    Phrase("beat {cards}", Defence.BEATEN, tried_kinds=(TRUMP, HIGH_CARD, KING_OR_ACE, LOW_CARD, SPADE)),
    Phrase(
        "pick up {cards}",
        Defence.PICKED_UP,
        "take {cards}",
        tried=(SOME, at_least(2), at_least(3)),
        tried_kinds=(CARD, TRUMP, LOW_CARD),
    ),
    Phrase("pick up", Defence.PICKED_UP, "take", meaning="one card or more", tried=()),
    Phrase("pick up everything", Defence.BEATEN, f"{_TAKE} (everything | all | whole attack) | beat nothing", NONE),
    Phrase("beat everything", Defence.PICKED_UP, "beat (all | whole attack)", NONE),
    Phrase(
        "beat only a part",
        Defence.IS_PART,
        "beat [only | just] (part | some) [of attack]",
        meaning="and pick up the rest",
    ),
    Phrase("beat all I can", Defence.IS_ALL_IT_CAN, "beat (what | everything | as much as | as many [cards] as) I can"),
    Phrase("beat all I can without trumps", Defence.IS_ALL_IT_CAN, "beat what I can without trumps", cards=_NO_TRUMPS),
    Phrase("defend so as to hold {n} suits", Defence.SUITS_HELD, tried=(at_most(1), at_most(2))),
    Phrase("play {cards}", AnyMove.PLAYED, "(spend | use | waste) {cards}", meaning="in attack or defence"),
    Phrase(
        "save {kinds}",
        AnyMove.PLAYED,
        "(hide | hold back | hold on to) {kinds} | (hold | keep) {kinds} back",
        NONE,
        meaning="play none",
    ),
    Phrase("keep Maija", AnyMove.PLAYED, "keep her", NONE, MAIJA, tried=()),
    Phrase("keep {cards} in hand", AnyMove.KEPT, "keep {n} {counted}", meaning="in attack or defence"),
)

_CONDITIONS = (
    Phrase("the stock lasts", Position.STOCK, "there is [still] a stock | stock (is not | isn't) (gone | empty)"),
    Phrase(
        "the stock is gone", Position.STOCK, "stock is empty | there is no stock | stock (has run | runs) out", NONE
    ),
    Phrase(
        "the stock has {n} cards",
        Position.STOCK,
        "[cards in] stock [is | has] {n} [cards] [left] | there (are | is) {n} cards [left] in stock",
        tried=either_side_of(1, 2, 4, 6, 10, 16, 24),
    ),
    Phrase(
        "I hold {cards}",
        Position.HAND,
        "I (hold | have) {cards} [left]",
        tried_kinds=(HER, TRUMP, SPADE, ACE, PLAIN_CARD),
    ),
    Phrase(
        "I don't hold {kind}", Position.HAND, "I (don't | do not) (hold | have) {kind}", NONE, tried_kinds=(HER, SPADE)
    ),
    Phrase("I hold {n} suits", Position.SUITS, "I have {n} suits", tried=either_side_of(1, 2, 3)),
    Phrase("I hold only trumps", Position.HAND, "I have only trumps", NONE, _NO_TRUMPS),
    Phrase("my hand has {n} cards", Position.HAND, "hand [size] [is] {n}", tried=either_side_of(2, 3, 4, 5, 6, 8, 12)),
    Phrase(
        "my hand has {n} trumps",
        Position.HAND,
        "trumps [in hand] {n}",
        cards=TRUMP.cards,
        tried=either_side_of(0, 1, 2, 3),
    ),
    Phrase(
        "my hand has {n} spades", Position.HAND, "spades [in hand] {n}", cards=SPADE.cards, tried=either_side_of(1, 2)
    ),
    Phrase("my longest suit has {n} cards", Position.LONGEST_SUIT, "longest suit [is] {n}", tried=either_side_of(2, 3)),
    Phrase(
        "the attack has {cards}",
        Position.ATTACK,
        "attack is {cards} | I am attacked with {cards}",
        tried=(NONE, SOME),
        tried_kinds=(HER, TRUMP, HIGH_CARD),
    ),
    Phrase("the attack is {n} cards long", Position.ATTACK, "attack [size] {n}", tried=either_side_of(1, 2, 3)),
    Phrase("I can beat everything", Position.UNBEATABLE, "I can beat (all | whole attack)", NONE),
    Phrase("I can't beat everything", Position.UNBEATABLE, "I (can't | cannot) beat (everything | all | whole attack)"),
    Phrase("I can beat everything without trumps", Position.UNBEATABLE, amount=NONE, cards=_NO_TRUMPS),
    Phrase("I hold {n} cards of the attack's suit", Position.HELD_OF_ATTACK, tried=either_side_of(0, 1)),
    Phrase(
        "{n} players are left",
        Position.PLAYERS_LEFT,
        "players left {n} | there are {n} players left | {n} players remain",
        tried=either_side_of(2, 3, 4),
    ),
    Phrase("{n} players began", Position.PLAYERS, "there are {n} players | players {n}", tried=()),
    Phrase(
        "the next player holds {n} cards",
        Position.NEXT_HOLDS,
        f"{_NEXT} (holds | has) {{n}} [cards] [left]",
        tried=either_side_of(1, 2, 3, 4, 5, 7),
    ),
    Phrase(
        "the player before me holds {n} cards",
        Position.PREVIOUS_HOLDS,
        "(previous player | player before me) (holds | has) {n} [cards]",
        tried=either_side_of(1, 2, 4, 6),
    ),
    Phrase("the next player is known to hold {cards}", Position.KNOWN_OF_NEXT),
    Phrase("the discards have {cards}", Position.DISCARDS, "{n} {counted} (are | is) gone | {kind} is gone"),
    Phrase("all {kinds} are gone", Position.NOT_DISCARDED, "{kinds} are [all] gone", NONE),
)

VOCABULARY = Vocabulary(
    _ACTIONS,
    _CONDITIONS,
    _KINDS,
    ("never beat only a part", "never trump when stock > 6", "always lead my longest suit unless I hold Maija"),
)
