"""A Sedma view from a few words about it."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import cast

from simcards import cards
from simcards.core.game import LEGAL, PLAYING
from simcards.core.positions import Cards, Draw, by_seat, plausibly, read_number, read_size, refuse_doubles, require
from simcards.errors import InputError
from simcards.games.sedma import engine
from simcards.games.sedma.game import GAME
from simcards.games.sedma.matches import resume_match
from simcards.games.sedma.rules import (
    CARD_POINTS,
    EIGHTS,
    HAND_SIZE,
    POINT_CARDS,
    Continuation,
    Match,
    leaving_out,
    most_points,
    pack_for,
)
from simcards.games.sedma.scoring import sides
from simcards.games.sedma.state import State, new_state, remember
from simcards.games.sedma.view import View, view_of
from simcards.text import plural

_OPENING_ROUNDS = 0.8  # about this share of rounds open a trick, and the rest continue one


def position(
    hand: Cards,
    trick: Cards = cards.NONE,
    *,
    players: int | None = None,
    played: Cards | Sequence[Cards] | Mapping[int, Cards] = cards.NONE,
    points: Sequence[int] | None = None,
    stock: int | None = None,
    partner_hand: Cards = cards.NONE,
    rules: Mapping[str, object] | None = None,
) -> View:
    """Returns seat 0's view, with `trick` in the order of play. What is left out gets a plausible value.

    `played` is the cards of earlier tricks, all together or by seat. `points` are by side or by seat, the player first.
    """
    return with_gaps(hand, trick, players, played, points, stock, partner_hand, rules, _even_points)(plausibly())


def with_gaps(
    hand: Cards,
    trick: Cards,
    players: int | None,
    played: Cards | Sequence[Cards] | Mapping[int, Cards],
    points: Sequence[int] | None,
    stock: int | None,
    partner_hand: Cards,
    rules: Mapping[str, object] | None,
    guess_points: Callable[[State, int, Draw], list[int]],
    match_score: Sequence[int] | None = None,
    deals_played: int | None = None,
) -> Callable[[Draw], View]:
    """Reads a position, and returns what fills in whatever it leaves out. That may still refuse it."""
    state = new_state(GAME.setup(read_size(players), rules))
    _read_match(state, match_score, deals_played)
    own, plays = cards.read(hand, "the hand"), cards.read_in_order(trick, "the trick")
    if len(plays) > 1 and not isinstance(trick, str | Sequence):
        raise InputError("a set of cards has no order. Give the trick as text or as a list, in the order of play.")
    anybodys, by_each = _read_played(played, state.players, sum(plays))
    partners = cards.read(partner_hand, "partner_hand")
    placed = refuse_doubles(own, sum(plays), anybodys, partners, *by_each)
    require(state.players != 3 or cards.count(placed & EIGHTS) <= 2, "three players use only two eights")
    state.rules = leaving_out(state.rules, placed)
    pack = pack_for(state.players, state.rules)
    require(own, "the player has no cards")
    require(not placed & ~pack, f"{cards.show(placed & ~pack)} is not in this game's pack")

    dealt = cards.count(own) + len(plays) // state.players  # to each hand, as the trick began
    require(dealt <= HAND_SIZE, f"with the cards that it played to this trick, the hand has more than {HAND_SIZE}")
    earlier = anybodys | sum(by_each)
    scores = None if points is None else _read_points(points, state)
    missing_points = 0 if scores is None else sum(scores) // CARD_POINTS - cards.count(earlier & POINT_CARDS)
    rounds_to_play = math.ceil((cards.count(earlier) + missing_points) / state.players)
    least_rounds = max(rounds_to_play, _rounds_to_score(state, scores or [], len(plays)), *map(cards.count, by_each))
    rounds = _earlier_rounds(state, dealt, stock, least_rounds)

    missing, loose = rounds * state.players - cards.count(earlier), pack & ~placed
    gaps = [(loose, missing)]
    if scores is not None:
        gaps = [(loose & POINT_CARDS, missing_points), (loose & ~POINT_CARDS, missing - missing_points)]
        require(
            missing_points >= 0 and all(count <= cards.count(among) for among, count in gaps),
            "the points are not those of the aces and tens in earlier tricks",
        )
    require(state.rules.open_partners or not partners, "a partner's hand is seen only by pairs under open_partners")
    state.seat = state.leader = state.holder = -len(plays) % state.players
    state.drawn = (rounds + dealt) * state.players

    def filled(draw: Draw) -> View:
        table = state.copy()
        _share_out(table, anybodys | sum(draw(*gap) for gap in gaps), by_each, rounds, draw)
        table.points[: sides(table)] = guess_points(table, rounds, draw) if scores is None else scores
        _put_in_order(table, draw)
        _play_trick(table, own, plays)
        if table.rules.open_partners:
            held = dealt - cards.count(table.played[2] & table.trick)
            require(cards.count(partners) in (0, held), f"the partner holds {plural(held, 'card')}")
            table.hands[2] = partners or draw(pack & ~(own | sum(table.played)), held)
        return view_of(table)

    return filled


def _read_match(state: State, score: Sequence[int] | None, deals_played: int | None) -> None:
    """Puts the deal in its match."""
    match, target = state.rules.match, state.rules.target
    if match == Match.DEAL and (score is not None or deals_played is not None):
        raise InputError("a game is one deal under these rules. Name the match too, as in --rule match=points:200.")
    played = read_number(deals_played or 0, "the number of deals played", target - 1 if match == Match.DEALS else 10**6)
    given = [0] * sides(state) if score is None else score
    if not (isinstance(given, Sequence) and len(given) == sides(state)):
        raise InputError(f"the match score has a number for each of the {sides(state)} sides, yours first.")
    totals = [read_number(each, "a match score", 10**6) for each in given]
    can_be_scored = match != Match.DEALS or sum(totals) <= played * most_points(state.rules)
    require(can_be_scored, f"{plural(played, 'deal')} can't give that match score. Say how many with --deals-played")
    is_won = max(totals) >= target and totals.count(max(totals)) == 1
    require(match == Match.DEALS or not is_won, "one side has won the match already")
    resume_match(state, totals, played)


def _share_out(state: State, anybodys: int, by_each: list[int], rounds: int, draw: Draw) -> None:
    """Gives the seats the cards of earlier tricks, so that each has played equally many."""
    for seat, own in enumerate(by_each):
        share = draw(anybodys, rounds - cards.count(own))
        state.played[seat], anybodys = own | share, anybodys ^ share


def _put_in_order(state: State, draw: Draw) -> None:
    """Makes up an order for the earlier cards, and who led them. A fixed one would mislead a network that reads it."""
    chance = random.Random(draw(cards.ALL, 26))  # any cards will do for a seed, and a draw for each would be slow
    seats, may_continue = range(state.players), state.rules.continuation != Continuation.NEVER
    plays = [chance.sample(list(cards.each(state.played[seat])), cards.count(state.played[seat])) for seat in seats]
    winners = [seat for seat in seats if seat == state.leader or state.points[seat & state.side_mask]]
    for index, each_round in enumerate(zip(*plays, strict=True)):
        if not (index and may_continue) or chance.random() < _OPENING_ROUNDS:
            state.leads |= each_round[chance.choice(winners if index else seats)]
        for seat, card in enumerate(each_round):
            state.order[seat] = remember(state.order[seat], card)


def _rounds_to_score(state: State, scores: list[int], plays: int) -> int:
    """Returns the fewest rounds in which the sides can have won these points, and the leader the last trick."""
    if not any(scores):
        return 0
    rounds = [math.ceil(score / CARD_POINTS / state.players) for score in scores]
    leaders_side = -plays % state.players % len(scores)
    return sum(rounds) + (not rounds[leaders_side])


def _read_played(
    given: Cards | Sequence[Cards] | Mapping[int, Cards], players: int, trick: int
) -> tuple[int, list[int]]:
    """Returns the played cards of no stated seat, and each seat's, without any that are in the trick."""
    is_one_list = (
        isinstance(given, list | tuple) and len(given) != players and all(isinstance(each, str) for each in given)
    )
    if is_one_list or isinstance(given, int | str | set | frozenset):
        return cards.read(cast(Cards, given), "played") & ~trick, [cards.NONE] * players
    return cards.NONE, [cards.read(each, "played") & ~trick for each in by_seat(given, "played", players)]


def _read_points(given: Sequence[int], state: State) -> list[int]:
    """Returns each side's points, from points that are given by side or by seat."""
    is_by_side = isinstance(given, Sequence) and len(given) == sides(state)
    listed = by_seat(given, "points", sides(state) if is_by_side else state.players)
    scores = [read_number(each, "a side's score", CARD_POINTS * cards.count(POINT_CARDS)) for each in listed]
    require(all(score % CARD_POINTS == 0 for score in scores), "points come in tens")
    require(
        all(score == scores[seat % sides(state)] for seat, score in enumerate(scores)), "partners share their points"
    )
    return scores[: sides(state)]


def _earlier_rounds(state: State, dealt: int, stock: int | None, least: int) -> int:
    """Returns how many cards each seat has played before this trick."""
    most = state.deck_size // state.players - dealt
    if stock is None:
        rounds = least if dealt == HAND_SIZE else most
    else:
        stock = read_number(stock, "stock", state.deck_size - HAND_SIZE * state.players)
        require(stock % state.players == 0, f"all draw alike, so the stock is a multiple of {state.players}")
        require(dealt == HAND_SIZE or not stock, f"while the stock lasts, every trick begins with {HAND_SIZE} cards")
        rounds = most - stock // state.players
    room = plural(min(rounds, most), "card")
    require(
        least <= rounds <= most, f"each seat has played {room} before this trick, too few for `played` and `points`"
    )
    return rounds


def _even_points(state: State, rounds: int, draw: Draw) -> list[int]:
    """Returns each side's points if the earlier aces and tens are dealt round the sides, from the leader's on."""
    scores = [0] * sides(state)
    for index in range(cards.count(sum(state.played) & POINT_CARDS)):
        scores[(state.leader + index % rounds) % len(scores)] += CARD_POINTS
    return scores


def random_points(state: State, rounds: int, draw: Draw) -> list[int]:
    """Returns each side's points if the aces and tens fell in any earlier rounds, and the leader won the last."""
    scores, one_round = [0] * sides(state), (1 << state.players) - 1
    places = draw((1 << rounds * state.players) - 1, cards.count(sum(state.played) & POINT_CARDS))
    for back in range(rounds):
        if taken := cards.count(places >> back * state.players & one_round):
            winner = draw(one_round, 1).bit_length() - 1 if back else state.leader
            scores[winner % len(scores)] += CARD_POINTS * taken
    return scores


def _play_trick(state: State, hand: int, plays: list[int]) -> None:
    """Has the engine play the trick, so that it is held, continued and burnt as the rules say."""
    for seat in range(state.players):
        state.hands[(state.leader + seat) % state.players] = sum(plays[seat :: state.players])
    state.hands[0] |= hand
    for card in plays:
        require(engine.fault(state, card) == LEGAL, f"the leader can't continue with {cards.show(card)}")
        engine.step(state, card)
        require(state.end == PLAYING and state.trick, f"the trick would have ended with {cards.show(card)}")
