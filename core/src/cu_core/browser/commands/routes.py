"""The table of routes. Each is a function of a door and a typed body, which gives an answer."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from cu_core.browser.commands.request import CommandRequest

Port = Annotated[int, Meta(ge=1, le=65535)]
Milliseconds = Annotated[float, Meta(gt=0, le=600_000)]
Filled = Annotated[str, Meta(min_length=1)]
Method = Literal["GET", "POST"]


class Body(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    port: Port | None = None


class Answer(Struct):
    fields: dict[str, Any]
    """The HTTP response, and what `--json` prints."""
    text: str
    """What the command prints."""
    failed: bool = False
    """The command exits with 1, although HTTP answers 200."""


Handler = Callable[["CommandRequest", Any], Awaitable[Answer]]
H = TypeVar("H", bound=Handler)


class Route(Struct, frozen=True):
    method: Method | None
    """None for a command that HTTP does not offer."""
    body: type[Body]
    handle: Handler


ROUTES: dict[str, Route] = {}


def route(method: Method | None, name: str) -> Callable[[H], H]:
    def register(handle: H) -> H:
        ROUTES[name] = Route(method, handle.__annotations__["body"], handle)
        return handle

    return register


def done(text: str, **fields: object) -> Answer:
    return Answer({"ok": True, **fields}, text)
