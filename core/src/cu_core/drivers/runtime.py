"""A runtime is a child process that runs the model's JavaScript, and speaks MCP on its stdio."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from cu_core.contract.checks import Check
from cu_core.contract.runtime_grants import RuntimeGrants
from cu_core.errors import CuError
from cu_core.settings import Settings

if TYPE_CHECKING:
    from cu_core.drivers.base import Driver
    from cu_core.drivers.gate import ApprovalGate
    from cu_core.drivers.link import RuntimeLink


class Surface(Struct, frozen=True):
    """What the model is told."""

    instructions: str
    tools: Sequence[Mapping[str, Any]]
    """MCP descriptors of `js` and `js_reset`."""


class Launch(Struct, frozen=True):
    command: Sequence[str]
    environment: Mapping[str, str]
    """The child's whole environment."""
    cwd: str | None = None
    start_seconds: float = 120
    stderr_file: Path | None = None
    """Made private, and only if the child writes there."""
    answers_pings: bool = True
    """During a call too. Then a process that has frozen is noticed and killed."""
    driver: "Callable[[RuntimeLink, ApprovalGate], Driver] | None" = None
    """For a runtime that needs more than its calls passed on."""


class Availability(Struct, frozen=True):
    """What a runtime found on this machine."""

    suits_auto: bool = False
    """Whether `auto` should prefer it to the built-in runtime."""
    reason: str = ""
    """Why, or why not."""
    version: str | None = None
    passed_over: Sequence[str] = ()
    """Each installation that it will not use, with the reason."""


class Choice(Struct, frozen=True):
    runtime: str
    reason: str
    considered: Mapping[str, Availability]
    """By name, for the runtimes that look for an installation."""


class Runtime(ABC):
    name: str
    """As the `runtime` setting names it."""

    @abstractmethod
    def surface(self, settings: Settings) -> Surface:
        """Called as each relay starts, so it must be quick. Cache what only a running process can tell."""

    @abstractmethod
    def launch(self, settings: Settings) -> Launch:
        """Called before each start. Raise `CuError`, with the fix, if the runtime cannot run."""

    def remembered_grants(self) -> RuntimeGrants | None:
        return None

    def availability(self, settings: Settings) -> Availability | None:
        """Called whenever `auto` is resolved, so it must be quick and start nothing."""
        return None

    def checks(self, settings: Settings) -> list[Check]:
        """What it needs on this machine, for setup and doctor. Changes nothing, and does not start the runtime."""
        return []

    async def live_checks(self, settings: Settings) -> list[Check] | None:
        """For doctor: start it and try it. With None, doctor runs one cell through a relay."""
        return None

    def recover(self) -> None:  # noqa: B027
        """Called in a thread as each relay starts, chosen or not: clean up after relays that died."""


def choose_runtime(runtimes: Mapping[str, Runtime], settings: Settings) -> Runtime:
    name = explain_choice(runtimes, settings).runtime if settings.runtime == "auto" else settings.runtime
    return _named(runtimes, name)


def explain_choice(runtimes: Mapping[str, Runtime], settings: Settings) -> Choice:
    considered = {name: found for name, each in runtimes.items() if (found := each.availability(settings))}
    if settings.runtime != "auto":
        return Choice(_named(runtimes, settings.runtime).name, "the runtime setting names it", considered)
    for name, found in considered.items():
        if found.suits_auto:
            return Choice(name, f"auto: {found.reason}", considered)
    others = [f"not {name}, because {found.reason}" for name, found in considered.items()]
    return Choice("builtin", "; ".join(["auto", *others]), considered)


def _named(runtimes: Mapping[str, Runtime], name: str) -> Runtime:
    if name not in runtimes:
        raise CuError(f"the runtime setting names {name!r}. Choose from auto, {', '.join(runtimes)}.")
    return runtimes[name]
