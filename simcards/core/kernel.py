"""The loop that plays a plan's games, written once for every game. It runs only compiled.

Lineups that meet the same deal play one game for as long as they all choose the same moves. Those that choose otherwise
wait at a fork, and go on from there later. Each lineup keeps its own random streams, so its result is just what it
would have been alone.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

from simcards.core.game import FINISHED, MAX_SEATS, PLAYING, BaseState, Engine
from simcards.core.streams import Rng, deck_key, game_key, restart, seat_key
from simcards.core.turns import AMEND, CHOOSE, CONTEXT_SIZE, LINEUP_SIZE, PLAY, Lineup, TurnContext
from simcards.jit.addresses import FAILED, call_at
from simcards.jit.bits import count_bits, each_bit, lowest_index
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
State: type[BaseState]
STATE_SIZE: int
Counts: type[Struct]
count_deal: Callable[[BaseState, int, Struct], None]
ended: Callable[[BaseState, int], int]

# A row of tallies has these columns, then a score for each position, then the game's own counts, if it is described.
# A plan with references has the number of games that differed from theirs instead, and an itemised plan has a figure
# for each seat.
FINISHED_DEALS, UNUSUAL_DEALS, MOVES, SCORES = range(4)
PLAIN, DESCRIBED, ITEMISED = range(3)
LARGEST_FAMILY = 63  # the bits of a positive word


class Chunk(Struct):
    """A run of consecutive games, and how far it has got."""

    seed: int
    first: int
    count: int
    lineups: int
    groups: int
    group_size: int
    detail: int
    references: int  # the first so many lineups, whose moves those of the others are compared with
    number: int  # of the game being played
    lineup: int


class Branch(Struct):
    """Lineups whose games have been one so far. Where it waits at a fork, the state follows it in memory."""

    members: int  # a bit for each of the family
    deal: int  # of a match
    moves: int  # in that deal
    next_move: int


BRANCH_SIZE = Branch.size


class Scores(Struct):
    by_seat: Annotated[Words, MAX_SEATS]


class Family(NamedTuple):
    """All that the games of one family on one deal work with."""

    chunk: Chunk
    key: int  # of the game
    first: int  # the index of its first lineup
    lineups: Words
    tallies: Words
    group: int  # the offset of the tallies that the deal belongs to
    room: Words  # a context for each of the chunk's lineups, and then the forks


def room_for(lineups: int, state_size: int) -> int:
    """Returns the number of words that `play_chunk` needs to work in. It is plain Python."""
    return lineups * CONTEXT_SIZE + LARGEST_FAMILY * (BRANCH_SIZE + state_size)


def play_chunk(state: BaseState, chunk: Chunk, lineups: Words, tallies: Words, room: Words) -> int:
    """Plays every lineup on every deal. The i-th deal is tallied in group i % chunk.groups."""
    group = 0
    for number in range(chunk.first, chunk.first + chunk.count):
        chunk.number, key = number, game_key(chunk.seed, number)
        first, shuffled = 0, FAILED
        while first < chunk.lineups:
            family = Family(chunk, key, first, lineups, tallies, group * chunk.group_size, room)
            shuffled = _play_family(state, family, shuffled)
            if shuffled == FAILED:
                return FAILED
            first += count_bits(_lineup(family, 1).family)
        if chunk.references:
            _count_differences(state, Family(chunk, key, 0, lineups, tallies, group * chunk.group_size, room))
        group = 0 if group + 1 == chunk.groups else group + 1
    return 0


def _play_family(state: BaseState, family: Family, shuffled: int) -> int:
    """Plays the game of each of its lineups. `shuffled`, and the result, say which deal's deck the state has."""
    branch, forks = scratch(Branch), 0
    branch.members, branch.deal = _lineup(family, 1).family, 0
    for member in each_bit(branch.members):
        context = _context(family, member)
        context.task, context.trace = PLAY, 0
        for seat in range(state.players):
            context.streams[seat] = seat_key(family.key, seat)
    engine.begin_game(state)
    is_dealt = False
    while True:
        if not is_dealt:
            _deal(state, family, branch, shuffled)
        forks = _play_deal(state, family, branch, forks)
        if forks == FAILED:
            return FAILED
        _tally_deal(state, family, branch)
        shuffled = branch.deal
        if not engine.settle(state):
            branch.deal, is_dealt = branch.deal + 1, False
            continue
        _tally_game(state, family, branch)
        if not forks:
            return shuffled
        forks, is_dealt = forks - 1, True
        copy_into(branch, _fork(family, forks))
        copy_into(state, struct_at(State, _fork(family, forks), BRANCH_SIZE))
        engine.step(state, branch.next_move)


def _deal(state: BaseState, family: Family, branch: Branch, shuffled: int) -> None:
    if shuffled != branch.deal:
        rng = scratch(Rng)
        restart(rng, deck_key(family.key, branch.deal))
        engine.shuffle(state, rng)
    engine.deal(state)
    branch.moves = 0


def _play_deal(state: BaseState, family: Family, branch: Branch, forks: int) -> int:
    """Plays to the end of the deal with those who agree. Returns the number of forks that wait then, or FAILED."""
    while state.end == PLAYING and count_bits(branch.members) > 1:
        branch.moves += 1
        forks = _choose_together(state, family, branch, forks)
        if forks == FAILED:
            return FAILED
        engine.step(state, branch.next_move)
    lineup, context = _lineup(family, branch.members), _context(family, branch.members)
    family.chunk.lineup = family.first + lowest_index(branch.members)
    while state.end == PLAYING:
        made = call_at(lineup.entries[state.seat], state, lineup, context)
        if made == FAILED:
            return FAILED
        branch.moves += made
    return forks


def _choose_together(state: BaseState, family: Family, branch: Branch, forks: int) -> int:
    """Asks each of the seat's entrants once. The branch takes the first one's move, and any others fork off."""
    seat, asking, waiting, earlier_forks = state.seat, scratch(TurnContext), branch.members, forks
    branch.next_move, same_base, last_stream = FAILED, 0, 0
    while waiting:
        member = waiting & -waiting
        lineup, stream = _lineup(family, member), _context(family, member).streams[seat]
        # A base that has just chosen with the same luck would choose the same.
        asking.task = AMEND if member & same_base and stream == last_stream else CHOOSE
        asking.streams[seat], same_base, last_stream = stream, lineup.same_base[seat], stream
        family.chunk.lineup = family.first + lowest_index(member)
        if call_at(lineup.entries[seat], state, lineup, asking) == FAILED:
            return FAILED
        alike = waiting & lineup.alike[seat]
        waiting ^= alike
        if asking.streams[seat] != stream:
            for each in each_bit(alike):
                _context(family, each).streams[seat] = asking.streams[seat]
        if branch.next_move in (FAILED, asking.last_move):
            branch.next_move = asking.last_move
        else:
            forks = _fork_off(state, family, branch, alike, asking.last_move, earlier_forks, forks)
    return forks


def _fork_off(state: BaseState, family: Family, branch: Branch, members: int, move: int, since: int, forks: int) -> int:
    """Has these members wait, with any since that fork who chose the same move. Returns the number of forks."""
    branch.members ^= members
    for index in range(since, forks):
        if _fork(family, index).next_move == move:
            _fork(family, index).members |= members
            return forks
    fork = _fork(family, forks)
    fork.members, fork.deal, fork.moves, fork.next_move = members, branch.deal, branch.moves, move
    copy_into(struct_at(State, fork, BRANCH_SIZE), state)
    return forks + 1


def _tally_deal(state: BaseState, family: Family, branch: Branch) -> None:
    for member in each_bit(branch.members):
        row = family.group + _lineup(family, member).row
        family.tallies[row + state.end - FINISHED] += 1
        family.tallies[row + MOVES] += branch.moves
        if family.chunk.detail == DESCRIBED:
            count_deal(state, branch.moves, struct_at(Counts, family.tallies, row + SCORES + state.players))
        elif family.chunk.detail == ITEMISED:
            for seat in range(state.players):
                family.tallies[row + SCORES + state.players + seat] += ended(state, seat)


def _tally_game(state: BaseState, family: Family, branch: Branch) -> None:
    scores = scratch(Scores).by_seat
    for seat in range(state.players):
        scores[seat] = engine.score(state, seat)
    for member in each_bit(branch.members):
        lineup = _lineup(family, member)
        for seat in range(state.players):
            family.tallies[family.group + lineup.row + SCORES + lineup.positions[seat]] += scores[seat]
        _context(family, member).trace += branch.members


def _count_differences(state: BaseState, everyone: Family) -> None:
    """Counts the lineups whose game was not their reference's. All are one family, or else each is its own."""
    for index in range(everyone.chunk.references, everyone.chunk.lineups):
        member, reference = 1 << index, 1 << index % everyone.chunk.references
        differs = _context(everyone, member).trace != _context(everyone, reference).trace
        everyone.tallies[everyone.group + _lineup(everyone, member).row + SCORES + state.players] += differs


def _lineup(family: Family, members: int) -> Lineup:
    """Returns the lineup of the first of these."""
    return struct_at(Lineup, family.lineups, (family.first + lowest_index(members)) * LINEUP_SIZE)


def _context(family: Family, members: int) -> TurnContext:
    return struct_at(TurnContext, family.room, (family.first + lowest_index(members)) * CONTEXT_SIZE)


def _fork(family: Family, index: int) -> Branch:
    return struct_at(Branch, family.room, family.chunk.lineups * CONTEXT_SIZE + index * (BRANCH_SIZE + STATE_SIZE))
