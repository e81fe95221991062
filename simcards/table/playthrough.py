"""A game in progress. Every game that is looked at move by move is played on one."""

import copy
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from simcards import cards
from simcards.core import inputs
from simcards.core.audience import Audience
from simcards.core.game import FINISHED, LEGAL, PLAYING, BaseState, BaseView, Setup, as_share
from simcards.core.policy import Policy
from simcards.core.positions import Cards
from simcards.core.streams import deck_key, derive, game_key, seat_key, stream
from simcards.errors import InputError, brief
from simcards.players.command import ProgramCommand
from simcards.players.entrant import Entrant
from simcards.players.failures import Turn
from simcards.players.loading import PolicyLike, read_entrant
from simcards.players.policy_files import of_game
from simcards.players.pool import Pool
from simcards.players.remote import Remote
from simcards.players.weights import mention_untrained
from simcards.table import narration
from simcards.table.records import Deal, Move, Outcome, Record, check_outcome, read_record, write_record
from simcards.table.seat_player import Past, SeatPlayer
from simcards.text import plural

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Unpickled(dict[Key, Value]):
    """A dict that is pickled as an empty one, for players, which hold addresses and processes."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Unpickled, ()


class Playthrough:
    """One game in progress, which is a whole match under a match rule. `Table` is its public face."""

    def __init__(self, setup: Setup, seed: int, number: int, policies: Sequence[str] = ()) -> None:
        self._sit_down(setup, key := game_key(seed, number))
        self._deal_next(key, Deal(setup, (), 0, seed, number, policies))

    @classmethod
    def from_record(cls, record: Mapping[str, object], moves: int | None = None) -> Self:
        """Returns a record's deal, finished or not, after so many of its moves, which by default are all."""
        deal, made = read_record(record)
        count = len(made) if moves is None else inputs.read_count(moves, "moves", least=0)
        if count > len(made):
            raise InputError(f"the record has only {plural(len(made), 'move')}, not {moves}.")
        table = cls.of_deal(deal, made[:count])
        if outcome := table.outcome:
            check_outcome(record.get("result"), outcome)
        return table

    @property
    def seat(self) -> int:
        """Whose move it is."""
        return self.state.seat

    @property
    def over(self) -> bool:
        return self.state.end != PLAYING

    @property
    def wins(self) -> list[float] | None:
        """Each seat's share of the win; None until the game is over."""
        if not self.over:
            return None
        engine, seats = self.setup.game.engine, range(self.setup.players)
        if self._key is None:
            return [as_share(engine.deal_score(self.state, seat)) for seat in seats]
        settled, _ = self.settled()
        return [as_share(engine.score(settled, seat)) for seat in seats]

    def view(self, seat: int | None = None) -> BaseView:
        """Returns what a seat may know, by default the seat whose move it is."""
        return self.setup.game.view(self.state, self.seat if seat is None else self._read_seat(seat))

    def legal_moves(self) -> Iterator[int]:
        """Yields the legal moves one at a time, since a large hand can have millions."""
        return iter(() if self.over else self.setup.game.legal_moves(self.view()))

    def play(self, move: Cards) -> None:
        """Makes a move, given as text or as a set of cards. An illegal one changes nothing."""
        self._play_checked(Move(None, cards.read(move, "a move")))

    def ask(self, policy: PolicyLike) -> int:
        """Returns the move that a policy would make now. It changes nothing, so asking again gives the same move."""
        if self.over:
            raise InputError("the game is over, so there is no move to ask for.")
        return self._call(self._entrant(policy), self.seat, SeatPlayer.choose, self.state, self.stream_key)[0]

    def copy(self) -> Self:
        """Returns a table that goes on from here on its own."""
        twin = copy.copy(self)
        twin.state, twin.moves, twin._streams = self.state.copy(), list(self.moves), list(self._streams)
        twin._keys, twin._followers = list(self._keys), _Unpickled()
        return twin

    def record(self) -> Record:
        """Returns the record of the deal at hand, with a result once it is over."""
        return write_record(self.deal, self.moves, self.outcome)

    def records(self) -> list[Record]:
        """Returns a record of every deal so far, of which a match has several."""
        return [each.record() for each in self.deals()]

    def narrate(self, seat: int | None = None, symbols: bool = True) -> str:
        """Returns the game so far in words, with every card or with only those that one seat saw."""
        audience = Audience(None, symbols)
        if seat is not None:
            audience = Audience(self._read_seat(seat), symbols, self.setup.game.open_partner(self.setup, seat))
        stories = [
            narration.tell_deal(each.deal, each.states(), each.moves, each.outcome, audience) for each in self.deals()
        ]
        if self._key is not None and (wins := self.wins) and self.deal.match_score:
            stories.append(narration.tell_match_end(self.setup, self.settled()[0], wins))
        return "\n\n".join(stories)

    def __repr__(self) -> str:
        turn = "over" if self.over else f"seat {self.seat} to move"
        return f"<{self.setup.game.title} table of {self.setup.players}: {plural(len(self.moves), 'move')}, {turn}>"

    @classmethod
    def of_deal(cls, deal: Deal, moves: Sequence[Move] = ()) -> Self:
        """Returns a table that is over when this deal is, even in a match."""
        table, game = cls.__new__(cls), deal.setup.game
        table._sit_down(deal.setup, game_key(deal.seed or 0, deal.number or 0))
        table.deal, table._key, table.state.opener = deal, None, deal.opener
        game.notation.write_deck(table.state, list(deal.deck))
        if game.matches and deal.match_score:
            game.matches.resume_match(table.state, deal.match_score, deal.deals_played or 0)
        game.engine.deal(table.state)
        table._start = table.state.copy()
        for move in moves:
            table._play_checked(move)
        return table

    @property
    def outcome(self) -> Outcome | None:
        """How the deal at hand ended."""
        if not self.over:
            return None
        game, seats = self.setup.game, range(self.setup.players)
        return {
            "end": game.endings[self.state.end - FINISHED],
            "wins": [as_share(game.engine.deal_score(self.state, seat)) for seat in seats],
            **{name: [score(self.state, seat) for seat in seats] for name, score in game.scores.items()},
        }

    def tell_last_move(self, before: BaseState, audience: Audience) -> list[str]:
        """Returns the last move in words, with the start of the next deal if it ended one of a match."""
        table = self if self.moves else self._earlier[-1]
        lines = list(self.setup.game.notation.tell_move(before, table.moves[-1].cards, table.state, audience))
        return lines if table is self else [*lines, f"Deal {len(self._earlier) + 1} begins."]

    def deals(self) -> list["Playthrough"]:
        return [*self._earlier, self]

    def history(self) -> Iterator[tuple[Self, int]]:
        """Yields each move of the deal at hand, with the table as it was before. That is one table, which plays on."""
        table = self.of_deal(self.deal)
        for move in self.moves:
            yield table, move.cards
            table._step(move.cards)

    def settled(self) -> tuple[BaseState, bool]:
        """Returns the state with its finished deal booked, and whether that ends the game."""
        state = self.state.copy()
        return state, self.setup.game.engine.settle(state)

    def let_play(self, entrant: Entrant) -> int:
        """Makes the entrant's move just as a simulation does, which uses up its seat's random stream."""
        move, key, sentence = self._call(entrant, self.seat, SeatPlayer.choose_and_explain, self.state, self.stream_key)
        self._step(move, key, sentence)
        return move

    def inform(self, entrants: Iterable[tuple[int, Entrant]]) -> None:
        """Tells those of these entrants, each with its seat, who may follow the moves."""
        for seat, entrant in entrants:
            if not entrant.policy.compiled:
                self._call(entrant, seat, SeatPlayer.catch_up)

    @property
    def stream_key(self) -> int:
        """Where the random stream of the seat to move stands."""
        return self._streams[self.seat]

    def _sit_down(self, setup: Setup, key: int) -> None:
        self.setup, self.state, self.moves = setup, setup.new_state(), list[Move]()
        self._key: int | None = key  # shuffles a match's further deals
        self._streams = [seat_key(key, seat) for seat in range(setup.players)]
        self._earlier: tuple[Playthrough, ...] = ()
        self._keys: list[int] = []  # where the mover's stream stood, for each of the deal's moves
        self._named = _Unpickled[str | None, Entrant]()  # so that a policy is loaded and compiled once
        self._pools = _Unpickled[None, Pool]()
        # By entrant and seat: its player, and how many whole deals that has heard of.
        self._followers = _Unpickled[tuple[Entrant, int], tuple[Remote[SeatPlayer], int]]()
        setup.game.engine.begin_game(self.state)

    def _deal_next(self, key: int, like: Deal) -> None:
        game, index = self.setup.game, len(self._earlier)
        game.engine.shuffle(self.state, stream(deck_key(key, index)))
        game.engine.deal(self.state)
        self._start: BaseState = self.state.copy()
        score = game.matches.match_score(self.state) if game.matches else None
        deck, self.moves, self._keys = game.notation.read_deck(self.state), [], []
        self.deal: Deal = replace(like, deck=deck, opener=self.state.opener, match_score=score, deals_played=index)

    def _play_checked(self, move: Move) -> None:
        game, seat = self.setup.game, self.seat
        if self.over:
            raise InputError(f"move {len(self.moves) + 1}: the deal had already ended.")
        if move.seat not in (None, seat) or game.engine.fault(self.state, move.cards) != LEGAL:
            number, shown = len(self.moves) + 1, cards.show(move.cards) or "no cards"
            if move.seat not in (None, seat):
                raise InputError(f"move {number} ({shown}): it is seat {seat}'s turn, not seat {move.seat}'s.")
            raise InputError(f"move {number} (seat {seat}, {shown}): {game.notation.explain(self.state, move.cards)}.")
        self._step(move.cards, derive(self.stream_key, 0))  # or `ask` would draw the same numbers at every turn

    def _step(self, move: int, key: int = 0, sentence: str = "") -> None:
        """Makes a legal move. `key` is where the mover's random stream stands after it."""
        self.moves.append(Move(self.seat, move, sentence))
        self._keys.append(self.stream_key)
        self._streams[self.seat] = key
        self.setup.game.engine.step(self.state, move)
        if self.over and self._key is not None:
            settled, is_decided = self.settled()
            if not is_decided:
                finished = self.copy()
                finished._key, finished._earlier = None, ()
                self.state, self._earlier = settled, (*self._earlier, finished)
                self._deal_next(self._key, self.deal)

    def _entrant(self, policy: PolicyLike) -> Entrant:
        """Returns a policy's entrant. One that is named plays in a worker, and an object is simply called."""
        name = str(policy) if isinstance(policy, str | Path) else None
        if name in self._named:
            return self._named[name]
        if isinstance(policy, Policy) and not isinstance(policy.function, ProgramCommand):
            entrant = Entrant.of(of_game(self.setup.game, policy))
            uncaptured = [id(each.value) for each in entrant.frozen.opaque] if entrant.frozen else entrant.fingerprint
            key = f"{entrant.identity} {uncaptured}"
        else:
            entrant = read_entrant(self.setup.game, policy, self._pools.setdefault(None, Pool()))
            key = name or entrant.fingerprint
        if key not in self._named:
            mention_untrained([(entrant, self.setup)])
        return self._named.setdefault(key, entrant)

    def _call(self, entrant: Entrant, seat: int, method: Callable[..., Value], *arguments: object) -> Value:
        def turn(boards: object) -> Turn:
            where = [narration.name_deal(self.deal), f"seat {seat}, move {len(self.moves) + 1}"]
            return Turn(entrant.label, ", ".join(filter(None, where)), self.view(seat))

        build = functools.partial(SeatPlayer, self.setup, entrant, seat)
        follower, heard = self._followers.get((entrant, seat)) or (Remote(build, self.setup, [(entrant, seat)]), 0)
        deals = [] if entrant.policy.compiled else [each._past() for each in self.deals()[heard:]]
        try:
            value = follower.call(method, deals, *arguments, turn=turn, is_study=False)
        except BaseException:
            self._followers.clear()  # their worker is gone, with all that it had heard
            raise
        self._followers[entrant, seat] = follower, len(self._earlier) + self.over
        return value

    def _past(self) -> Past:
        return Past(self._start, [move.cards for move in self.moves], self._keys)

    def states(self) -> list[BaseState]:
        """Returns the state before each move of the deal at hand, and then the latest."""
        return [*(table.state.copy() for table, _ in self.history()), self.state]

    def _read_seat(self, seat: int) -> int:
        if isinstance(seat, bool) or seat not in range(self.setup.players):
            raise InputError(f"the seats are 0 to {self.setup.players - 1}, and {brief(seat)} is not one of them.")
        return int(seat)
