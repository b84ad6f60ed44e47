"""An operation's parameters, the struct that checks them, and the types that tabs and apps share."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from cu_core.errors import BadInput

MAX_TEXT = 1_000_000
REQUIRED = inspect.Parameter.empty


class Mark(Enum):
    """In an annotation: a parameter that an interface treats in its own way."""

    ELEMENT = auto()
    """An index, which commands take as a ref such as `e12`. A caller may give a name instead."""
    FIELD = auto()
    """An element whose name is a field's label."""
    AREA = auto()
    """An element whose name is a part of the page, or its heading."""
    DROP = auto()
    """An element whose name may be the heading of a column."""
    WORDS = auto()
    """On the command line, all the remaining words."""
    PATH = auto()
    """The caller's own process makes it absolute."""
    JS_ONLY = auto()
    """Commands do not take it."""
    HTTP_ONLY = auto()
    """It has no flag."""


class Named(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An element by its role, its name or both."""

    role: str = ""
    name: str = ""
    row: str | None = None
    """A whole text of the row that it is in."""
    column: str = ""
    """The header over that text."""
    counted: bool = False
    """In a flow, the page may show a count after the name."""


STEP = " > "
"""Parts the names in a path."""
Index = Annotated[int, Mark.ELEMENT]
Field = Annotated[Index, Mark.FIELD]
Area = Annotated[Index, Mark.AREA]
At = Index | tuple[float, float]
Text = Annotated[str, Meta(max_length=MAX_TEXT), Mark.WORDS]
SomeText = Annotated[Text, Meta(min_length=1)]
Filled = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
TimeoutMs = Annotated[float, Meta(gt=0, le=600_000), "how long to wait, in milliseconds"]
HoldMs = Annotated[float, Meta(ge=0, le=10_000), "hold it down this long, in milliseconds"]
MouseButton = Annotated[Literal["left", "right", "middle", "l", "r", "m"], "which button"]
ClickCount = Annotated[int, Meta(ge=1, le=3), "2 is a double click"]
HeldKeys = Annotated[str, "modifiers to hold, such as ctrl+shift"]
Direction = Literal["up", "down", "left", "right", "u", "d", "l", "r"]
Context = Annotated[str, "the text next to it, if it occurs more than once"]
SelectionType = Annotated[
    Literal["text", "cursor_before", "cursor_after"], "select it, or put the caret beside it"
]


class BadArgument(BadInput):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"invalid {field}: {problem}")
        self.field, self.problem = field, problem


class Parameter(Struct, frozen=True):
    name: str
    annotation: Any
    default: Any = REQUIRED
    is_option: bool = True
    spelled: str = ""
    """Its name in an interface, if that is not `name` in camel case."""

    @property
    def field(self) -> str:
        return self.spelled or re.sub(r"_(.)", lambda found: found[1].upper(), self.name)

    @property
    def parts(self) -> list[Any]:
        """Each type that it can have, and what their annotations say beside that."""
        return list(_parts_of(self.annotation))

    @property
    def help(self) -> str:
        return next((part for part in reversed(self.parts) if isinstance(part, str)), "")


class Parameters:
    def __init__(self, listed: Sequence[Parameter]) -> None:
        self.listed = listed
        self.by_field = {each.field: each for each in listed}
        self.arguments = [each for each in listed if not each.is_option]
        self.options = [each for each in listed if each.is_option]
        self._marked = {mark: [each for each in listed if mark in each.parts] for mark in Mark}

    def marked(self, mark: Mark) -> list[Parameter]:
        return self._marked[mark]

    @cached_property
    def struct(self) -> type[Struct]:
        fields = [
            (each.name, each.annotation)
            if each.default is REQUIRED
            else (each.name, each.annotation, each.default)
            for each in self.listed
        ]
        names = {each.name: each.field for each in self.listed}
        return msgspec.defstruct("Parameters", fields, rename=names, kw_only=True, forbid_unknown_fields=True)

    def check(self, sent: Mapping[str, object], *, strict: bool = True) -> dict[str, Any]:
        """From what was sent, by field, to the function's keyword arguments. A null is an argument left out."""
        if unknown := sent.keys() - self.by_field.keys():
            raise BadInput(
                f"unknown field {min(unknown)[:100]!r}. The fields are: {', '.join(self.by_field)}."
            )
        given = {
            field: sent.get(field)
            for field, each in self.by_field.items()
            if sent.get(field) is not None or each.default is REQUIRED
        }
        try:
            return msgspec.structs.asdict(msgspec.convert(given, self.struct, strict=strict))
        except msgspec.ValidationError as error:
            culprit = next(field for field in given if not _fits(given[field], self.by_field[field], strict))
            problem = f"{culprit} required" if given[culprit] is None else str(error)
            raise BadArgument(culprit, problem) from None


def with_names(annotation: Any) -> Any:
    """An element's type as callers have it."""
    parts = list(_parts_of(annotation))
    return annotation | str | Named if Mark.ELEMENT in parts and Named not in parts else annotation


def _fits(value: object, parameter: Parameter, strict: bool) -> bool:
    try:
        msgspec.convert(value, parameter.annotation, strict=strict)
    except msgspec.ValidationError:
        return False
    return True


def _parts_of(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for part in get_args(annotation):
            yield from _parts_of(part)
    else:
        yield annotation
