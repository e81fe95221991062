"""Ranks the moves of a position, for `advise`, `play` and `review`."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Self

from simcards import cards
from simcards.commands.reasons import if_decided, why_better
from simcards.core import inputs
from simcards.core.estimate import ALPHA, Estimate
from simcards.core.game import BaseView, Setup, SomeGame, Variant
from simcards.core.inputs import Players, Rules
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.errors import InputError
from simcards.games import dialogue_of, lookahead_of
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.loading import Policies, PolicyLike, policy_list, read_entrants
from simcards.players.weights import beliefs_about
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.rows import SetupRow, Tables, grouped
from simcards.report.showing import Line, interval, text_table
from simcards.report.wording import capitalised, fitting
from simcards.run.playouts import Playouts, Position, Weighed, imagined_state, is_a_sure_win, solve
from simcards.run.run import Run
from simcards.text import notices

_MOST_MOVES = 40  # of more, only a shortlist is weighed
# By default the moves share about so many playouts, which `master` takes half a second over.
_BUDGET, _FEWEST, _MOST = 16_000, 500, 4_000
_SLOW_PLAYOUTS, _EXPLAINING_PLAYOUTS = 200, 200
_SAMENESS_TRIES, _SAMPLED_VIEWS = 200, 16
# As a two-sided level, so if all moves are equal, luck overrules the network's own choice at most one time in ten.
_OVERRULING = 0.2
_MOST_SHOWN = 10


def one_table(game: SomeGame, players: Players | None, rules: Rules | None, variant: Variant | None) -> Setup:
    """Returns the setup that the options name, and refuses more than one table size."""
    setups = inputs.read_setups(game, players, rules, variant)
    return inputs.one_setup(setups, "a table has one size. Give --players one number.")


def playing_on(game: SomeGame, field: Policies | None, own: PolicyLike | None, run: Run) -> tuple[Entrant, Entrant]:
    """Returns who plays a deal out: the policy of the other seats, and then the mover's."""
    dialogue_of(game)  # refuses a game without one, before its lack of a master would
    named = policy_list(field)
    if not named and master_of(game) is None:
        raise InputError(f"{game.title} has no master. Name a policy to play the deal out with --field.")
    others, *more = named or ["master"]
    if more:
        raise InputError("a position is played out against one --field. Keep one.")
    first, second = read_entrants(game, [others, others if own is None else own], run.pool)
    return first, second


def master_of(game: SomeGame) -> Policy | None:
    """Returns the game's `master`, if it has one."""
    return next((policy for policy in game.policies if policy.name == "master"), None)


class Adviser:
    """An adviser ranks the moves of positions at one table. It compiles nothing until that is needed."""

    def __init__(self, setup: Setup, field: Entrant, own: Entrant, threads: int) -> None:
        self.setup, self.dialogue = setup, dialogue_of(setup.game)
        self.field, self.own = field, own
        self.threads = threads

    @functools.cached_property
    def playouts(self) -> Playouts:
        return Playouts(self.setup, self.field, self.own)

    @property
    def who_plays_on(self) -> str:
        if self.own.label == self.field.label:
            return f"{self.field.label} in every seat"
        return f"{self.own.label} in the mover's seat, and {self.field.label} in the others"

    @property
    def how_it_deals(self) -> str:
        is_even = beliefs_about(self.field, self.setup) is None
        return "evenly" if is_even else f"as {self.field.label}'s way of playing makes likely"

    @property
    def on_the_match(self) -> str:
        """A sentence to add to the method, if the game is a match."""
        matches = self.setup.game.matches
        is_a_match = matches and matches.match_score(self.setup.new_state())
        return " A chance is that of the match, whose later deals are estimated from its score." if is_a_match else ""

    def moves(self, view: BaseView) -> list[int]:
        """Returns the moves to weigh: all the legal ones, or a shortlist of very many."""
        if self.has_too_many_moves(view):
            return self.dialogue.shortlist(view)
        return list(self.setup.game.legal_moves(view))

    def has_too_many_moves(self, view: BaseView) -> bool:
        if lookahead_of(self.setup.game).is_solvable(view):
            return False
        first_moves = islice(self.setup.game.legal_moves(view), _MOST_MOVES + 1)
        return len(list(first_moves)) > _MOST_MOVES

    def rank(self, position: Position, playouts: int | None, key: int, is_guessed: bool = False) -> list["Advice"]:
        """Returns a row for each move: the advised one, and then the rest by their chances.

        Moves that are alike share their figures. A guessed position is never solved exactly.
        """
        views = position.views(_SAMPLED_VIEWS)
        view, game = views[0], self.setup.game
        alike = list(grouped(self.moves(view), self.dialogue.likeness).values())
        moves = [first for first, *_ in alike]
        is_sure = [
            is_a_sure_win(game, views, move) and is_a_sure_win(game, position.views(_SAMENESS_TRIES), move)
            for move in moves
        ]
        is_exact = not is_guessed and self._is_solvable(view, position)
        favourite = self._favourite(views, moves)
        weighed: list[Weighed] = []
        if is_exact:
            shares, playouts = solve(game, view, moves), 0
            figures = [(Measure(share, share, share), share == max(shares)) for share in shares]
            # Real opponents err, and the network knows best how to let them.
            advised = max(range(len(moves)), key=lambda index: (shares[index], index == favourite))
        else:
            playouts = playouts or self._usual_playouts(len(moves))
            weighed = self.playouts.weigh(position, moves, playouts, key, self.threads)
            chances = [each.chance for each in weighed]
            figures = list(zip(map(Measure.of_rate, chances), _could_be_best(chances), strict=True))
            advised = _clearly_best(chances, favourite)
        if any(is_sure):  # which has no luck in it
            advised, figures = is_sure.index(True), [(chance, chance.value == 1) for chance, _ in figures]
        order = sorted(range(len(moves)), key=lambda index: (index != advised, -figures[index][0].value))
        rows = [
            Advice(self.setup, cards.show(move), self.dialogue.name_move(view, move), *figure, is_exact, playouts, sure)
            for move, figure, sure in zip(moves, figures, is_sure, strict=True)
        ]
        weighed = weighed or self.for_reasons(position, moves, key)
        whys = self._whys(view, [rows[index] for index in order], [weighed[index] for index in order if weighed])
        return [
            replace(rows[index], move=cards.show(move), why=why)
            for index, why in zip(order, whys, strict=True)
            for move in alike[index]
        ]

    def for_reasons(self, position: Position, moves: Sequence[int], key: int) -> list[Weighed]:
        """Returns a few playouts to explain a solved ending with, or none if those would be slow."""
        is_quick = self._is_a_network(self.field) and self._is_a_network(self.own)
        return self.playouts.weigh(position, moves, _EXPLAINING_PLAYOUTS, key) if is_quick and moves[1:] else []

    def _whys(self, view: BaseView, rows: Sequence["Advice"], weighed: Sequence[Weighed]) -> list[str]:
        """Returns how the first move differs from each other one. Its own reason is that for the second."""
        best, *others = rows
        if not others:
            return ["There is no other move."]
        if decided := if_decided(*_ends(rows)):
            return [f"The game is as good as {decided}, whatever you play."] * len(rows)

        def why(index: int, row: Advice) -> str:
            if row.could_be_best or row.chance.value > best.chance.value:
                return f"It is {'a' if row.exact else 'a near'} tie whether you {best.action} or {row.action}."
            told = why_better(self.setup, view, weighed[0], weighed[index]) if weighed else ""
            return told or f"Against perfect play, it is better to {best.action} than to {row.action}."

        whys = [why(index, row) for index, row in enumerate(others, 1)]
        return ["It wins the game at once." if best.sure_win else whys[0], *whys]

    def one_of_a_kind(self, rows: Sequence["Advice"]) -> list["Advice"]:
        """Returns the first row of each kind of move."""
        return [
            first for first, *_ in grouped(rows, lambda row: self.dialogue.likeness(cards.parse(row.move))).values()
        ]

    def verdict(self, rows: Sequence["Advice"]) -> str:
        """Returns the advice in a sentence or two, from the rows that `rank` gave."""
        return _verdict(self.one_of_a_kind(rows))

    def reason(self, rows: Sequence["Advice"]) -> list[str]:
        """Returns why the advised move beats the next that is clearly worse, unless the verdict has said it all."""
        second, *_ = rivals = self.one_of_a_kind(rows)[1:] or rows
        worse = next((row for row in rivals if not row.could_be_best), None)
        if worse is None or rows[0].sure_win or if_decided(*_ends(rows)):
            return []
        return [worse.why if worse is second else f"But don't {worse.action}. {worse.why}"]

    def _favourite(self, views: Sequence[BaseView], moves: Sequence[int]) -> int | None:
        """Returns the index of the move that the mover's network makes most often, if it is played by one."""
        if not self._is_a_network(self.own):
            return None
        player, likeness, rng = CompiledPlayer(self.setup.game, self.own), self.dialogue.likeness, Rng()
        states = [imagined_state(self.setup.game, view) for view in views]
        made = Counter(likeness(player.choose(state, rng)) for state in islice(cycle(states), _SAMPLED_VIEWS))
        return max(range(len(moves)), key=lambda index: made[likeness(moves[index])])

    def _is_a_network(self, entrant: Entrant) -> bool:
        """Returns whether it is `master` or a trained player, which declare the same cost."""
        return entrant.is_built_in and entrant.cost == self._masters_cost > 0

    @property
    def _masters_cost(self) -> float:
        master = master_of(self.setup.game)
        return master.cost(master.values) if master and master.cost else 0

    def _usual_playouts(self, moves: int) -> int:
        """Returns the playouts for each move when none are asked for, which are fewer for a slow policy."""
        usual_cost = self._masters_cost
        if slow := [each for each in (self.field, self.own) if not each.policy.compiled or each.cost > usual_cost]:
            deals = f"{moves * _SLOW_PLAYOUTS:,}"
            notices.info(
                "Playing %s deals out with %s, which may be slow. Choose with --playouts.", deals, slow[0].label
            )
            return _SLOW_PLAYOUTS
        return min(max(round(_BUDGET // moves, -2), _FEWEST), _MOST)

    def _is_solvable(self, view: BaseView, position: Position) -> bool:
        """Returns whether the ending can be solved, and is the same however the unnamed cards fall."""
        game = self.setup.game

        def hands(view: BaseView) -> list[int]:
            state = imagined_state(game, view)
            return [game.view(state, seat).hand for seat in range(view.players)]

        if not lookahead_of(game).is_solvable(view):
            return False
        first = hands(view)
        return all(other == view or hands(other) == first for other in position.views(_SAMENESS_TRIES))


def _could_be_best(chances: Sequence[Estimate]) -> list[bool]:
    """Returns for each move whether it is level with the leader. Any might have led, so all pairs are allowed for."""
    leader, alpha = max(chances, key=lambda each: each.value), ALPHA / max(math.comb(len(chances), 2), 1)
    return [(leader - each).effect_interval(alpha)[0] <= 0 for each in chances]


def _clearly_best(chances: Sequence[Estimate], favourite: int | None) -> int:
    """Returns the index of the highest chance among those that beat the favourite's by more than luck, or else its."""
    rivals = list(range(len(chances)))
    if favourite is not None:
        alpha = _OVERRULING / len(chances)
        rivals = [each for each in rivals if (chances[each] - chances[favourite]).effect_interval(alpha)[0] > 0]
    return max(rivals, key=lambda index: chances[index].value, default=favourite or 0)


@dataclass(frozen=True)
class Advice(SetupRow):
    """One move of the position, with the mover's chance of winning after it."""

    table = "advice"
    move: str
    action: str  # the move in words
    chance: Measure
    could_be_best: bool
    exact: bool
    playouts: int
    sure_win: bool = False  # it wins the game at once
    why: str = ""  # how the advised move differs from it, or for that move from the next

    @property
    def line(self) -> Line:
        sureness = {} if self.exact else interval(self.chance, lambda end: f"{end:.1%}")
        verdict = "sure win" if self.sure_win else "" if self.could_be_best else "worse"
        return {"move": self.action, "chance": f"{self.chance.value:.1%}", **sureness, "verdict": verdict}

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        rows = [first for first, *_ in grouped(rows, lambda row: row.action).values()]
        title = f"The best {_MOST_SHOWN} of {len(rows)} moves" if rows[_MOST_SHOWN:] else ""
        yield text_table(title, [row.line for row in rows[:_MOST_SHOWN]])


def _ends(rows: Sequence[Advice]) -> tuple[float, float]:
    """Returns the highest chance and the lowest."""
    return max(row.chance.value for row in rows), min(row.chance.value for row in rows)


def _verdict(rows: Sequence[Advice]) -> str:
    """Returns the advice in words, from one row for each kind of move, the best first."""
    best, *rivals = rows
    close = [row for row in rivals if row.could_be_best]
    chance = f"{best.chance.value:.0%}"
    order = capitalised(best.action)
    if best.sure_win:
        return f"{order}: it is a sure win."
    if not rivals:
        return f"You have no real choice: {best.action}, for a chance of {chance}."
    if best.exact:
        outcome = {0.0: "loses", 0.5: "comes out level", 1.0: "wins"}.get(best.chance.value, f"gives you {chance}")
        if len(close) == len(rivals):
            return f"Every move {outcome} against perfect play."
        others = {0: "", 1: ", as does 1 other move"}.get(len(close), f", as do {len(close)} others")
        return f"{order}: it {outcome} against perfect play{others}."
    if decided := if_decided(*_ends(rows)):
        return f"The game is as good as {decided}, whatever you play: {best.action}, say."
    if close:
        named = "; or ".join(row.action for row in (best, *close))
        return fitting(
            f"Too close to call, at about {chance}: {named}.",
            f"The top {len(close) + 1} moves are too close to call, at about {chance}.",
        )
    return f"{order}, for a chance of {chance}. The next best move has {rivals[0].chance.value:.0%}."
