"""Finding comparisons in a policy's source that can never hold, such as that of a card with "7H".

It follows what simcards' own names give through variables and the user's helpers. Of anything else it assumes nothing.
"""

import ast
import contextlib
import functools
import inspect
import linecache
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from simcards import cards
from simcards.compiling.origins import is_ours, is_standard
from simcards.core.game import Setup
from simcards.core.policy import Policy
from simcards.players.entrant import Entrant


class Kind(NamedTuple):
    """What an expression can be."""

    advice: str = ""
    values: tuple[Any, ...] = ()  # all that it can be, where they are few
    item: "Kind | None" = None  # if it is a list or a tuple
    example: Any = None  # if it is a view, or its rules


_RANKS = range(2, 15)
_SINGLES = tuple(cards.each(cards.ALL))
_PARSE = 'Make one of text with cards.parse("7H"), at the top of the file.'
NUMBER = Kind(f"That is a whole number, as cards and sets of cards are. {_PARSE} No cards at all are cards.NONE.")
CARD = Kind(f"A card is a whole number with one bit set. {_PARSE} cards.rank gives its rank.", (0, *_SINGLES))
RANK = Kind("A rank is a number from 2 to 14: a jack is 11, and an ace 14.", (0, *_RANKS))
FOUR = Kind("That is all four cards of a rank, as cards.of_rank(7) is.", (0, *map(cards.of_rank, _RANKS)))
SUIT = Kind("That is a whole suit, as cards.HEARTS is.", (0, *cards.SUITS))
COUNT = Kind("That is a number of cards.", tuple(range(53)))
NAME = Kind('Names are written as in "7H", "10C" and "QS".', tuple(map(cards.show, CARD.values)))
RULE = Kind("Rules are whole numbers here, named as in maija.Trump.HEARTS or sedma.Burn.OFF.")

_RESULTS = {
    **dict.fromkeys(("lowest", "highest", "nth", "cheapest", "cheapest_take", "recent"), CARD),
    **dict.fromkeys(("rank_of", "of_rank"), FOUR),
    **{"rank": RANK, "suit_of": SUIT, "count": COUNT},
    **{"each": Kind(item=CARD), "names": Kind(item=NAME), "legal_moves": Kind(item=NUMBER)},
}
_FIELDS = {"trumps": SUIT, "trump_card": CARD, "led": FOUR, "stock_size": COUNT}
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_UNKNOWN = object()


def never_true(entrant: Entrant, setup: Setup) -> list[str]:
    """A warning for each."""
    reader, function = _Reader(), entrant.policy.function
    view = Kind(example=setup.game.view(setup.new_state(), 0))
    if inspect.isclass(function):
        for name, given in {
            "__call__": (None, view),
            "observe": (None, Kind("That is a seat's number."), NUMBER),
        }.items():
            reader.read(getattr(function, name, None), given, owner=function)
    else:
        reader.read(function, (view,))
    return [
        f'in the policy {entrant.label}, a comparison {verdict}.\n  File "{file}", line {line}\n'
        f"    {linecache.getline(file, line).strip()}\n{advice}"
        for (file, line), (verdict, advice) in sorted(reader.found.items())
    ]


class _Reader:
    def __init__(self) -> None:
        self.found: dict[tuple[str, int], tuple[str, str]] = {}
        self._read: set[object] = set()

    def read(self, function: Any, given: tuple[Kind | None, ...], owner: type | None = None) -> None:
        function = function.function if isinstance(function, Policy) else getattr(function, "py_func", function)
        function = inspect.unwrap(function) if inspect.isfunction(function) or hasattr(function, "cache_info") else None
        if not (inspect.isfunction(function) and _is_users(function)):
            return
        if (function, given) in self._read or not (tree := _definition(function)):
            return
        self._read.add((function, given))
        scope = _Scope(function, tree, given)
        for node in ast.walk(tree):
            if isinstance(node, ast.Compare):
                for verdict in scope.judge(node):
                    self.found[function.__code__.co_filename, node.lineno] = verdict
            elif isinstance(node, ast.Call):
                self._follow(node, scope, owner)

    def _follow(self, call: ast.Call, scope: "_Scope", owner: type | None) -> None:
        given = () if any(isinstance(each, ast.Starred) for each in call.args) else tuple(map(scope.kind, call.args))
        match call.func:
            case ast.Attribute(ast.Name("self"), name) if inspect.isfunction(inspect.getattr_static(owner, name, None)):
                self.read(getattr(owner, name), (None, *given), owner)
            case _:
                self.read(scope.value(call.func), given)


def _is_users(function: Any) -> bool:
    return not (is_ours(function) or is_standard(function) or "site-packages" in function.__code__.co_filename)


def _definition(function: Any) -> ast.FunctionDef | None:
    code = function.__code__
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.FunctionDef):
                starts = [node.lineno, *(each.lineno for each in node.decorator_list)]
                if node.name == code.co_name and code.co_firstlineno in starts:
                    return node
    return None


_parsed = functools.lru_cache(maxsize=8)(ast.parse)


class _Scope:
    """One function. A variable has a kind only if all that is ever put in it has."""

    def __init__(self, function: Any, tree: ast.FunctionDef, given: tuple[Kind | None, ...]) -> None:
        self._globals: Mapping[str, object] = {
            name: value for name, value in function.__globals__.items() if name not in function.__code__.co_freevars
        }
        self._sources: dict[str, list[Callable[[], Kind | None]]] = {}
        self._resolving: set[str] = set()
        known: dict[ast.AST, Callable[[], Kind | None]] = {
            argument: functools.partial(lambda kind: kind, kind)
            for argument, kind in zip([*tree.args.posonlyargs, *tree.args.args], given, strict=False)
        }
        for node in ast.walk(tree):
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                    known |= {
                        one: functools.partial(self.kind, value) for one, value in zip(targets, values, strict=True)
                    }
                case (
                    ast.Assign([target], value)
                    | ast.NamedExpr(target, value)
                    | ast.AugAssign(target, ast.BitOr(), value)
                ):
                    known[target] = functools.partial(
                        self._widened if isinstance(node, ast.AugAssign) else self.kind, value
                    )
                case ast.For(target, items) | ast.comprehension(target, items):
                    known[target] = functools.partial(self._item, items)
                case ast.arg(name) | ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)) | ast.alias(name):
                    self._sources.setdefault(name, []).append(known.get(node, lambda: None))

    def judge(self, node: ast.Compare) -> Iterator[tuple[str, str]]:
        """For each of its comparisons that is settled already: how, and advice."""
        for left, test, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            for one, other, is_turned in ((left, right, False), (right, left, True)):
                kind, value = self.kind(one), self.value(other)
                if type(test) in _ORDERS and not isinstance(other, ast.Constant):
                    continue  # a named threshold may be switched off on purpose
                if kind and value is not _UNKNOWN and (culprit := _rules_out(kind, test, value, is_turned)):
                    is_denial = isinstance(test, ast.NotEq | ast.NotIn | ast.IsNot)
                    yield "always holds" if is_denial else "can never hold", culprit.advice

    def value(self, node: ast.expr) -> Any:
        """Of a literal, a function, a module, or a name in capitals: any other may change as the policy plays."""
        match node:
            case ast.Name(name) if name not in self._sources:
                value = self._globals.get(name, _UNKNOWN)
                return value if name.isupper() or callable(value) or inspect.ismodule(value) else _UNKNOWN
            case ast.Attribute(owner, name) if inspect.ismodule(module := self.value(owner)):
                return getattr(module, name, _UNKNOWN)
        with contextlib.suppress(ValueError, TypeError):
            return ast.literal_eval(node)
        return _UNKNOWN

    def kind(self, node: ast.expr) -> Kind | None:
        match node:
            case ast.Name(name) if name in self._sources:
                return self._variable(name)
            case ast.Attribute(owner, name) if (whole := self.kind(owner)) and whole.example:
                return _field(whole.example, name)
            case ast.Subscript(items, index) if not isinstance(index, ast.Slice):
                return self._item(items)
            case ast.BinOp(left, sign, right) if isinstance(sign, _BITWISE):
                return self._widened(left) or self._widened(right)
            case ast.Call(ast.Name("list" | "sorted" | "tuple" | "reversed"), [items]):
                return Kind(item=item) if (item := self._item(items)) else None
            case ast.Call(ast.Name("min" | "max"), [items]):
                return self._item(items)
            case ast.Call(function, [card]) if self.value(function) is cards.show:
                return NAME if self.kind(card) is CARD else None
            case ast.Call(function) if is_ours(called := self.value(function)):
                return _result(called)
            case ast.Attribute(owner) if is_ours(self.value(owner)) and type(self.value(node)) is int:
                return NUMBER
        return None

    def _item(self, items: ast.expr) -> Kind | None:
        return kind.item if (kind := self.kind(items)) else None

    def _widened(self, node: ast.expr) -> Kind | None:
        return NUMBER if _is_number(self.kind(node)) else None

    def _variable(self, name: str) -> Kind | None:
        if name in self._resolving:
            return None
        self._resolving.add(name)
        kinds = [source() for source in self._sources[name]]
        self._resolving.remove(name)
        if all(kind == kinds[0] for kind in kinds):
            return kinds[0]
        return NUMBER if all(map(_is_number, kinds)) else None


def _is_number(kind: Kind | None) -> bool:
    return kind is not None and kind is not NAME and bool(kind.advice)


def _field(whole: Any, name: str) -> Kind | None:
    value = getattr(whole, name, None)
    if hasattr(value, "_fields"):
        return Kind(example=value)
    if isinstance(value, tuple):
        return Kind(item=NUMBER)
    if not isinstance(value, int):
        return None
    return _FIELDS.get(name, NUMBER) if hasattr(whole, "rules") else RULE


def _result(called: Any) -> Kind | None:
    if isinstance(called, Policy):
        return NUMBER
    if not inspect.isfunction(called):
        return None
    return _RESULTS.get(called.__name__) or (NUMBER if inspect.get_annotations(called).get("return") is int else None)


def _rules_out(kind: Kind, test: ast.cmpop, value: Any, is_turned: bool) -> Kind | None:
    """The kind to give advice on, if the test can't hold. `is_turned` if the value is on the left."""
    if isinstance(test, ast.In | ast.NotIn):
        if is_turned:
            return kind.item if kind.item and kind.item.advice and not _can_be(kind.item, value) else None
        # What is empty now may be filled as the policy plays.
        is_fixed = isinstance(value, list | tuple | set | frozenset) and bool(value)
        return kind if kind.advice and is_fixed and not any(_can_be(kind, each) for each in value) else None
    if not kind.advice:
        return None
    if order := _ORDERS.get(type(test)):
        if kind is NAME or not kind.values or type(value) is not int:
            return None
        return None if any(order(value, each) if is_turned else order(each, value) for each in kind.values) else kind
    return None if _can_be(kind, value) else kind


def _can_be(kind: Kind, value: object) -> bool:
    if not (value is None or type(value) in (str, int, float, list, tuple, set)):
        return True
    return value in kind.values if kind.values else isinstance(value, int | float)
