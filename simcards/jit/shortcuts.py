"""Spares numba the work that it would repeat for each operator on whole numbers, which is most of our code."""

import copy
import functools
import operator
from typing import Any

from numba import types
from numba.core import typing
from numba.core.lowering import Lower

_WHOLE = (types.Integer, types.Boolean)
# Not `pow`, for whose constant exponents numba has other code.
_ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift")
_OPERATORS = {getattr(operator, f"__{kind}{name}__") for name in _ARITHMETIC for kind in ("", "i")}
_OPERATORS |= {operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge}

_signatures: dict[tuple[Any, tuple[Any, ...]], Any] = {}


class _RememberingContext(typing.Context):
    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        is_pythons = getattr(getattr(function, "typing_key", function), "__module__", "") in ("builtins", "_operator")
        is_plain = is_pythons or isinstance(function, types.Function)
        if keywords or not (is_plain and all(isinstance(each, _WHOLE) for each in arguments)):
            return super().resolve_function_type(function, arguments, keywords)
        key = function, tuple(map(types.unliteral, arguments) if is_pythons else arguments)
        if key not in _signatures:
            _signatures[key] = super().resolve_function_type(*key, keywords)
        return _signatures[key]


@functools.cache  # numba keeps the overloads that it has compiled by context
def remembering(context: Any) -> Any:
    """Returns a twin of numba's typing context that types each operation on whole numbers only once."""
    twin = copy.copy(context)
    twin.__class__ = _RememberingContext
    return twin


class QuickLower(Lower):
    """numba's step from typed code to LLVM instructions, less the work that plain numbers don't need."""

    def lower_binop(self, kind: Any, expr: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        if function not in _OPERATORS or not all(each == types.int64 for each in signature.args):
            return super().lower_binop(kind, expr, function)
        operands = [self._cast_var(each, types.int64) for each in (expr.lhs, expr.rhs)]
        result = self.context.get_function(function, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def delvar(self, name: str) -> None:
        """Ends a variable's life, which takes no code unless it counts a reference."""
        if self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo():
            super().delvar(name)
