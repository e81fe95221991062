"""Teaches numba that a struct is a pointer to words, and its fields loads and stores at fixed offsets."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from simcards.jit.structs import Field, Struct

WORD = ir.IntType(64)
WORDS = types.CPointer(types.int64)


class StructType(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__qualname__}")


register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))


def _type_of(field: Field) -> Any:
    if field.kind is int:
        return types.int64
    return WORDS if field.kind is list else types.NamedUniTuple(types.int64, field.size, field.kind)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = owner.struct.fields.get(name)
        return field and _type_of(field)


def _address(context: Any, builder: Any, pointer: Any, field: Field) -> Any:
    word = builder.gep(pointer, [WORD(field.offset)], inbounds=True)
    return word if field.kind is list else builder.bitcast(word, context.get_value_type(_type_of(field)).as_pointer())


@lower_getattr_generic(StructType)
def _load(context: Any, builder: Any, owner: StructType, pointer: Any, name: str) -> Any:
    field = owner.struct.fields[name]
    address = _address(context, builder, pointer, field)
    return address if field.kind is list else builder.load(address)


@lower_setattr_generic(StructType)
def _store(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field = signature.args[0].struct.fields[name]
    value = context.cast(builder, values[1], signature.args[1], _type_of(field))
    builder.store(value, _address(context, builder, values[0], field))


class BoxType(types.Type):
    def __init__(self, name: str, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(name)


register_model(BoxType)(
    lambda manager, kind: models.StructModel(manager, kind, [("memory", types.MemInfoPointer(types.voidptr))])
)


@infer_getattr
class _Content(AttributeTemplate):
    key = BoxType

    def resolve_content(self, owner: BoxType) -> StructType:
        return StructType(owner.struct)


@lower_getattr(BoxType, "content")
def content_of(context: Any, builder: Any, kind: BoxType, box: Any) -> Any:
    memory = context.make_helper(builder, kind, box).memory
    return builder.bitcast(context.nrt.meminfo_data(builder, memory), WORD.as_pointer())


def empty_box(context: Any, builder: Any, kind: BoxType) -> Any:
    box, size = context.make_helper(builder, kind), WORD(8 * kind.struct.size)
    box.memory = context.nrt.meminfo_alloc(builder, size)
    cgutils.memset(builder, context.nrt.meminfo_data(builder, box.memory), size, 0)
    return box._getvalue()
