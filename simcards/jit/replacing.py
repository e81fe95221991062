"""Gives named tuples their `_replace` in compiled code, which numba lacks."""

from inspect import Parameter, Signature
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed, lower_builtin
from numba.core.typing.templates import AttributeTemplate, bound_function, infer_getattr, signature

_KEY = "namedtuple._replace"


class _Typing(AttributeTemplate):
    key = types.BaseNamedTuple

    @bound_function(_KEY)
    def resolve__replace(self, kind: Any, in_order: tuple[Any, ...], by_name: dict[str, Any]) -> Any:
        """Types the call as if every field were an optional parameter, so that the copy keeps the tuple's type."""
        if in_order:
            raise TypingError("_replace takes its fields by name")
        fields = dict(zip(kind.fields, kind, strict=True))
        for name, new in by_name.items():
            if name not in fields:
                raise TypingError(f"{kind.instance_class.__name__} has no field {name}")
            would_round = isinstance(new, types.Float) and not isinstance(fields[name], types.Float)
            if would_round or not self.context.can_convert(new, fields[name]):
                raise TypingError(f"the field {name} holds {fields[name]}, and can't take {new}")
        given = [old if name in by_name else types.Omitted(None) for name, old in fields.items()]
        parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in kind.fields]
        return signature(kind, *given).replace(pysig=Signature(parameters))


def _lower(context: Any, builder: Any, typed: Any, arguments: list[Any]) -> Any:
    copy, *values = arguments
    for index, (kind, value) in enumerate(zip(typed.args[1:], values, strict=True)):
        if not isinstance(kind, types.Omitted):
            copy = builder.insert_value(copy, value, index)
    return impl_ret_borrowed(context, builder, typed.return_type, copy)


def register() -> None:
    infer_getattr(_Typing)
    lower_builtin(_KEY, types.BaseNamedTuple, types.VarArg(types.Any))(_lower)
