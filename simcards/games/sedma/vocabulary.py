"""The words of sentences about Sedma. A phrase that needs a memory of the cards isn't tried by `tips`."""

from simcards import cards
from simcards.core.vocabulary import NONE, SOME, Amount, Kind, Phrase, Vocabulary, at_least, either_side_of, exactly
from simcards.games.sedma.measures import OF_LED_RANK, PAIRED, SINGLE, TAKING, Move, Position, Who
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, RED, SEVENS

CARD = Kind("a card", "cards", cards.ALL)
SEVEN = Kind("a seven", "sevens", SEVENS)
POINT_CARD = Kind("an ace or ten", "aces or tens", POINT_CARDS, "ten or ace | point card", "points")
BLANK = Kind("a blank", "blanks", BLANKS, "plain card")
MATCH = Kind("a card of the led rank", "cards of the led rank", cards.ALL | OF_LED_RANK, "led rank")
TAKER = Kind("a taking card", "taking cards", cards.ALL | TAKING)
OF_A_PAIR = Kind("a paired card", "paired cards", cards.ALL & ~SEVENS | PAIRED, "[from] a pair")
PAIRED_POINTS = Kind("a paired ace or ten", "paired aces or tens", POINT_CARDS | PAIRED)
SINGLE_POINTS = Kind("a single ace or ten", "single aces or tens", POINT_CARDS | SINGLE, "lone ace or ten")
SINGLE_BLANK = Kind("a single blank", "single blanks", BLANKS | SINGLE, "lone blank")
_KINDS = (
    *(CARD, SEVEN, POINT_CARD, BLANK, MATCH, TAKER, OF_A_PAIR, PAIRED_POINTS, SINGLE_POINTS, SINGLE_BLANK),
    Kind("an ace", "aces", cards.ACES),
    Kind("a ten", "tens", cards.of_rank(10)),
    Kind("a single ace", "single aces", cards.ACES | SINGLE, "lone ace"),
    Kind("a single ten", "single tens", cards.of_rank(10) | SINGLE, "lone ten"),
    Kind("a king", "kings", cards.of_rank(13)),
    Kind("a queen", "queens", cards.of_rank(12)),
    Kind("a jack", "jacks", cards.of_rank(11)),
    Kind("a nine", "nines", cards.of_rank(9)),
    Kind("an eight", "eights", cards.of_rank(8)),
    Kind("a red card", "red cards", RED),
    Kind("a black card", "black cards", cards.ALL & ~RED),
    Kind("a red blank", "red blanks", BLANKS & RED),
    Kind("a black blank", "black blanks", BLANKS & ~RED),
)

_SORTS = (SEVEN, POINT_CARD, BLANK, OF_A_PAIR, PAIRED_POINTS, SINGLE_POINTS, SINGLE_BLANK)
_THROWING = "follow with it, without taking"
_ROUNDS = "whether to continue is decided in the second"
_OURS = Amount(Who.ME, Who.PARTNER)
_THEM = "(opponent | other side | they)"

_ACTIONS = (
    Phrase("play {cards}", Move.PLAYED, "(spend | use | waste) {cards}", tried_kinds=(SEVEN, POINT_CARD, MATCH)),
    Phrase("lead {cards}", Move.LED, "open with {cards}", tried_kinds=_SORTS),
    Phrase("lead my highest blank", Move.LED_HIGHEST, cards=BLANKS),
    Phrase("lead my lowest blank", Move.LED_LOWEST, cards=BLANKS),
    Phrase("take the trick", Move.TAKEN_WITH, "take | (win | overtake) trick", meaning="play the led rank or a seven"),
    Phrase(
        "take with {cards}", Move.TAKEN_WITH, "take trick with {cards}", tried_kinds=(SEVEN, POINT_CARD, BLANK, MATCH)
    ),
    Phrase(
        "follow with {cards}",
        Move.FOLLOWED_WITH,
        "give {cards}",
        meaning="in another's trick",
        tried_kinds=(*_SORTS[:3], MATCH),
    ),
    Phrase("throw {cards}", Move.THROWN, "(throw away | discard) {cards}", meaning=_THROWING, tried_kinds=_SORTS[1:]),
    Phrase("throw my highest blank", Move.THROWN_HIGHEST, "throw away highest blank", cards=BLANKS, meaning=_THROWING),
    Phrase("throw my lowest blank", Move.THROWN_LOWEST, "throw away lowest blank", cards=BLANKS, meaning=_THROWING),
    Phrase("continue", Move.CONTINUED_WITH, "continue trick | go on", meaning="play on in a trick that I led"),
    Phrase("continue with {cards}", Move.CONTINUED_WITH, tried_kinds=(SEVEN, POINT_CARD, BLANK, MATCH)),
    Phrase("stop", Move.CONTINUED_WITH, "stop trick", NONE, meaning="end a trick that I led", tried=()),
    Phrase("save {kinds}", Move.PLAYED, "(hold back | hold on to) {kinds}", NONE, meaning="play none"),
    Phrase(
        "feed my partner {cards}",
        Move.FED,
        "give partner {cards} | (feed | give) {cards} to partner | feed {cards}",
        meaning="play it to a trick that my partner holds",
    ),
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
        tried=either_side_of(4, 8, 12),
    ),
    Phrase(
        "I hold {cards}",
        Position.HAND,
        "I (hold | have) {cards} [left]",
        tried=either_side_of(0, 1),
        tried_kinds=(SEVEN, POINT_CARD, BLANK, MATCH, TAKER, PAIRED_POINTS),
    ),
    Phrase(
        "I don't hold {kind}", Position.HAND, "I (don't | do not) (hold | have) {kind} | I hold no {uncounted}", NONE
    ),
    Phrase("my hand has {n} cards", Position.HAND, "hand [size] [is] {n}", tried=either_side_of(2, 3)),
    Phrase("I could take the trick again", Position.HAND, amount=at_least(2), cards=TAKER.cards, tried=()),
    Phrase(
        "the trick has {cards}",
        Position.TRICK,
        "there (is | are) {cards} in trick",
        tried=either_side_of(0, 1),
        tried_kinds=(POINT_CARD, SEVEN),
    ),
    Phrase(
        "the trick is worth {n} points",
        Position.TRICK_POINTS,
        "points [in trick] [are | is] {n} | trick has {n} points | trick is worth {n} | there are {n} points in trick",
        tried=either_side_of(20),
    ),
    Phrase("the lead was {cards}", Position.LED_CARD, "{cards} (was | is) led", tried_kinds=(POINT_CARD, BLANK, SEVEN)),
    Phrase(
        "my partner holds the trick",
        Position.HOLDER,
        "partner (is (winning [trick] | ahead) | has trick)",
        exactly(Who.PARTNER),
    ),
    Phrase("my side holds the trick", Position.HOLDER, "we hold trick | we are (ahead | winning) in trick", _OURS),
    Phrase("I hold the trick", Position.HOLDER, amount=exactly(Who.ME), tried=()),
    Phrase("an opponent holds the trick", Position.HOLDER, f"{_THEM} hold trick", exactly(Who.OPPONENT)),
    Phrase("my partner led", Position.LEADER, "partner led trick", exactly(Who.PARTNER)),
    Phrase("I led", Position.LEADER, "I led trick", exactly(Who.ME), tried=()),
    Phrase("an opponent led", Position.LEADER, f"{_THEM} led [trick]", exactly(Who.OPPONENT)),
    Phrase("I play last in the round", Position.STILL_TO_PLAY, "I (am | play) last | I am last to play", NONE),
    Phrase("others play after me", Position.STILL_TO_PLAY, "I am not last", SOME),
    Phrase("it is the first round", Position.ROUND, "trick is in its first round", exactly(1), meaning=_ROUNDS),
    Phrase("it is a later round", Position.ROUND, "trick has been continued", at_least(2), meaning=_ROUNDS),
    Phrase(
        "my side has {n} points",
        Position.OUR_POINTS,
        "(we | I) have (won | scored) {n} points | we have {n} points",
        tried=either_side_of(10, 20, 30),
    ),
    Phrase(
        "an opponent has {n} points",
        Position.THEIR_POINTS,
        f"{_THEM} (have | has) {{n}} points",
        tried=either_side_of(10, 20, 30),
    ),
    Phrase("{n} players began", Position.PLAYERS, "there are {n} players | players {n}", tried=()),
    Phrase("I have a partner", Position.PARTNERS, "we play in pairs | playing in pairs", tried=()),
    Phrase("I play alone", Position.PARTNERS, "I have no partner | playing alone", NONE, tried=()),
    Phrase("my partner's last card was {cards}", Position.PARTNERS_LAST, "partner last played {cards}"),
    Phrase(
        "the played cards have {cards}",
        Position.PLAYED,
        "{n} {counted} ((are | is) gone | (have | has) been played) | {kind} (is gone | has been played)",
    ),
    Phrase(
        "all {kinds} are gone", Position.NOT_PLAYED, "{kinds} are [all] gone | [all] {kinds} have been played", NONE
    ),
    Phrase("the unseen cards have {cards}", Position.UNSEEN, "{cards} (are | is) (unseen | still out)"),
)

VOCABULARY = Vocabulary(
    _ACTIONS,
    _CONDITIONS,
    _KINDS,
    ("never play a seven unless points in the trick >= 20", "never lead an ace unless I hold a seven"),
)
