"""Mutable records that mean the same in Python and in compiled code.

In Python a struct is an ordinary object. Compiled, it is a bare pointer to 64-bit words, so that a game allocates
nothing and counts no references.
"""

import inspect
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from simcards.jit.bits import primitive

# A run of words. As a field it needs a length: Annotated[Words, 6]. Compiled code doesn't check its bounds.
Words = list[int]


class Field(NamedTuple):
    offset: int
    size: int
    kind: type  # int, list, or a NamedTuple class of integers


class Struct:
    """A record whose subclasses declare their fields by annotation. It starts as zeros, and its methods compile."""

    fields: ClassVar[dict[str, Field]]
    size: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls.fields, cls.size = dict(getattr(cls, "fields", {})), getattr(cls, "size", 0)
        for name, annotation in inspect.get_annotations(cls).items():
            if lengths := getattr(annotation, "__metadata__", ()):  # Annotated[Words, length]
                kind, size = list, lengths[0]
            else:
                kind, size = annotation, 1 if annotation is int else len(annotation._fields)
            cls.fields[name] = Field(cls.size, size, kind)
            cls.size += size

    def __init__(self, **values: object) -> None:
        self._fill([0] * self.size)
        vars(self).update(values)

    def _fill(self, words: Sequence[object]) -> None:
        for name, (offset, size, kind) in self.fields.items():
            part = words[offset : offset + size]
            setattr(self, name, part[0] if kind is int else list(part) if kind is list else kind(*part))

    @classmethod
    def unpack(cls, words: Sequence[object]) -> Self:
        struct = cls.__new__(cls)
        struct._fill(words)
        return struct

    def pack(self) -> Words:
        words: Words = []
        values = vars(self)
        for name, (_, size, kind) in self.fields.items():
            if kind is int:
                words.append(values[name])
            else:
                words += values[name]
                words += [0] * (size - len(values[name]))
        return words

    def copy(self) -> Self:
        twin = self.__new__(type(self))
        vars(twin).update({name: list(value) if type(value) is list else value for name, value in vars(self).items()})
        return twin


AnyStruct = TypeVar("AnyStruct", bound=Struct)


class Box(Generic[AnyStruct]):
    """A struct on the heap, for a subclass to add methods to. Compiled code may return it and keep it in lists."""

    holds: type[AnyStruct]
    content: AnyStruct


AnyBox = TypeVar("AnyBox", bound=Box[Any])


@primitive
def new_box(kind: type[AnyBox]) -> AnyBox:
    """Returns a box that holds zeros."""
    box = kind()
    box.content = kind.holds()
    return box


@primitive
def copy_box(box: AnyBox) -> AnyBox:
    twin = type(box)()
    twin.content = box.content.copy()
    return twin


@primitive
def scratch(kind: type[AnyStruct]) -> AnyStruct:
    """Returns a struct on the stack. Compiled, it starts out as garbage and must not be returned."""
    return kind()


@primitive
def copy_into(target: AnyStruct, source: AnyStruct) -> None:
    target._fill(source.pack())


@primitive
def struct_at(kind: type[AnyStruct], words: Words | Struct, offset: int) -> AnyStruct:
    """Returns the struct that lies `offset` words from the start of these, sharing their memory."""
    raise TypeError("only compiled code can share memory between structs")
