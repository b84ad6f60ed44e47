"""What a built-in runtime tells `cu watch` about its agent, on a socket of its own."""

from typing import Literal

from msgspec import Struct

SOCKET_PREFIX = "agent"


class Step(Struct):
    """One operation. Its arguments are left out, since they can hold passwords."""

    name: str
    detail: str
    """The element that it was aimed at, as the agent had been shown it."""
    outcome: str
    time: float


class Scene(Struct, frozen=True):
    """A tab or a window."""

    kind: Literal["tab", "app"]
    handle: str
    window: int = 0
    pid: int = 0


class AgentReport(Struct):
    caller: str | None
    """The session, or the subagent, as the relay knows it."""
    title: str
    is_running: bool
    place: Scene | None
    steps: list[Step]
    request: str | None
    """The agent's words, while `cua.askUser` waits."""
    is_handed_over: bool
    """Whether the agent has stopped for a person, so that they may act."""
