"""Declares an operation: one function, from which every interface is derived.

    @operation("tab.hover", "act")
    async def hover(access: TabAccess, at: At, *, slowly: Annotated[bool, "help for it"] = False) -> None:
        '''Its line in the manual, in `--help` and in the OpenAPI description.'''

The first parameter is what the function works on, and decides where it runs. The others make the parameter struct.
Positional ones are arguments in JavaScript and on the command line. Keyword-only ones are options: `{slowly: true}`,
`--slowly`. The return type says how the result is shown: see `results.py`.
"""

import inspect
import pkgutil
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, TypeVar, get_type_hints

from msgspec import Struct

from cu_core.contract.operation import Effect
from cu_core.operations.parameters import Parameter, Parameters, with_names

Interface = Literal["js", "cli", "http"]
Function = Callable[..., Awaitable[Any]]
F = TypeVar("F", bound=Function)


class Switch(Struct, frozen=True):
    """A flag that stands for one value of a parameter, as `--double` does for `click_count=2`."""

    flag: str
    parameter: str
    value: object
    field: str | None = None
    """Its name as a boolean over HTTP, if it has one."""


class Command(Struct, frozen=True):
    """How `cu browser` and the HTTP API spell an operation, where that does not follow from its declaration."""

    name: str = ""
    """By default `select-text` for `tab.selectText`."""
    route: str = ""
    """By default the name. Commands on the route `act` are told apart by the field `kind`."""
    method: Literal["GET", "POST"] | None = None
    """By default GET for a read."""
    aliases: tuple[str, ...] = ()
    fields: Mapping[str, str] = {}
    """By parameter. By default the name in camel case, or `ref` for an element."""
    switches: tuple[Switch, ...] = ()
    flags: tuple[str, ...] = ()
    """Positional parameters that are flags on the command line."""
    says: str = ""
    """What it prints, with its fields, `{result}` and an action's `{url}` filled in. By default the result, or `done`."""
    gives: str = "result"
    """The field that holds the result."""
    leaves_page: bool = False
    """It fails if a `beforeunload` dialog keeps the tab on its page."""


class Declaration:
    """One operation's function, and all that is known about it."""

    def __init__(
        self,
        function: Function,
        name: str,
        effect: Effect,
        command: Command | None,
        left_out: Mapping[Interface, str],
        shows_effect: bool,
    ) -> None:
        self.function = function
        self.name = name
        self.effect: Effect = effect
        self.command = command
        self.left_out = left_out
        self.shows_effect = effect == "act" and shows_effect
        self.description = inspect.getdoc(function) or ""

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def works_on(self) -> Any:
        return self._hints[self.function.__code__.co_varnames[0]]

    @cached_property
    def result(self) -> Any:
        return self._hints["return"]

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(
            [
                Parameter(
                    each.name,
                    with_names(self._hints[each.name]),
                    each.default,
                    each.kind is each.KEYWORD_ONLY,
                )
                for each in list(inspect.signature(self.function).parameters.values())[1:]
                if each.kind is not each.VAR_KEYWORD
            ]
        )


def operation(
    name: str,
    effect: Effect,
    command: Command | None = Command(),  # noqa: B008 (it is frozen)
    *,
    not_in_js: str = "",
    not_in_commands: str = "",
    not_in_http: str = "",
    shows_effect: bool = True,
) -> Callable[[F], F]:
    """Declare an operation under the name that a cell calls it by.

    Each `not_in_` is the reason why an interface lacks it. `command=None` with no reason means that a command in
    `browser/commands` stands for it. Unless `shows_effect` is false, a cell that acts ends by printing what changed.
    """
    reasons: dict[Interface, str] = {
        "js": not_in_js,
        "cli": not_in_commands,
        "http": not_in_commands or not_in_http,
    }

    def declare(function: F) -> F:
        left_out = {interface: reason for interface, reason in reasons.items() if reason}
        spelling = None if not_in_commands else command
        vars(function)["declaration"] = Declaration(function, name, effect, spelling, left_out, shows_effect)
        return function

    return declare


def declaration_of(function: object) -> Declaration | None:
    return vars(function).get("declaration") if inspect.isfunction(function) else None


def declared_in(*places: ModuleType) -> list[Declaration]:
    """The operations of these modules, and of every module in these packages, in the order of their source."""
    modules = []
    for place in places:
        inner = pkgutil.iter_modules(getattr(place, "__path__", ()), f"{place.__name__}.")
        modules += [place, *(import_module(each.name) for each in inner)]
    found = (declaration_of(each) for module in modules for each in vars(module).values())
    return list(dict.fromkeys(filter(None, found)))
