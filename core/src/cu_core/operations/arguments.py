"""Calls a function with arguments that arrived as JSON, checked against its annotations."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar, get_type_hints

import msgspec

from cu_core.errors import CuError

T = TypeVar("T")


@cache
def _parameters(function: Callable[..., object], skip: int) -> dict[str, tuple[Any, bool]]:
    hints = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return {each.name: (hints[each.name], each.default is each.empty) for each in parameters}


def call_checked(
    label: str,
    function: Callable[..., T],
    trusted: Sequence[object],
    sent: Sequence[object] | Mapping[str, object],
) -> T:
    """`trusted` fills the first parameters as it is. A null stands for an argument that was left out."""
    parameters = _parameters(function, len(trusted))
    if not isinstance(sent, Mapping):
        if any(extra is not None for extra in sent[len(parameters) :]):
            raise CuError(f"{label} takes ({', '.join(parameters)}), but was given {len(sent)} arguments")
        sent = dict(zip(parameters, sent, strict=False))
    if unknown := sent.keys() - parameters.keys():
        raise CuError(f"{label} has no argument {min(unknown)!r}. It takes ({', '.join(parameters)}).")
    checked = {}
    for name, (shape, required) in parameters.items():
        if sent.get(name) is not None or required:
            try:
                checked[name] = msgspec.convert(sent.get(name), shape)
            except msgspec.ValidationError as error:
                raise CuError(f"{label}({', '.join(parameters)}): bad {name}: {error}") from None
    return function(*trusted, **checked)
