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
    """The instructions and tools that a runtime offers the model."""

    instructions: str
    tools: Sequence[Mapping[str, Any]]
    """MCP descriptors of `js` and `js_reset`."""


class Launch(Struct, frozen=True):
    """How to start a runtime's process."""

    command: Sequence[str]
    environment: Mapping[str, str]
    """The child's whole environment."""
    cwd: str | None = None
    start_seconds: float = 120
    stderr_file: Path | None = None
    """Where to keep the child's stderr. The file is private, and is made only if the child writes something."""
    answers_pings: bool = True
    """Whether it answers `ping` during a call. If so, cu notices a frozen process and kills it."""
    driver: "Callable[[RuntimeLink, ApprovalGate], Driver] | None" = None
    """Makes a `Driver` subclass, for a runtime that needs more than its calls passed on."""


class Availability(Struct, frozen=True):
    """What a runtime found on this machine, which decides whether `auto` chooses it."""

    suits_auto: bool = False
    """Whether `auto` should prefer it to the built-in runtime."""
    reason: str = ""
    """Why, or why not."""
    version: str | None = None
    passed_over: Sequence[str] = ()
    """Each installation that it will not use, with the reason."""


class Choice(Struct, frozen=True):
    """Which runtime is in use, and why."""

    runtime: str
    reason: str
    considered: Mapping[str, Availability]
    """What each runtime that looks for an installation found, by the runtime's name."""


class Runtime(ABC):
    """Describes a runtime and how to start it. A plugin subclasses this, and returns it from `cu_runtimes`."""

    name: str
    """As the `runtime` setting names it."""

    @abstractmethod
    def surface(self, settings: Settings) -> Surface:
        """What to offer the model.

        This is called as each relay starts, so it must be quick. Cache what only a running process can tell.
        """

    @abstractmethod
    def launch(self, settings: Settings) -> Launch:
        """How to start it. This is called before each start. Raise `CuError`, with the fix, if it cannot run."""

    def remembered_grants(self) -> RuntimeGrants | None:
        """The runtime's own store of answers, if it has one."""
        return None

    def availability(self, settings: Settings) -> Availability | None:
        """Whether `auto` should choose it. This is called often, so it must be quick and start nothing."""
        return None

    async def try_for_auto(self, settings: Settings, *, afresh: bool) -> None:  # noqa: B027
        """Make any trial that `availability` goes by. It must prompt nobody.

        While the setting is `auto`, each relay calls this in the background, for later sessions. Setup and doctor call
        it `afresh`, and then expect `availability` to show the outcome.
        """

    def has_tabs(self, settings: Settings) -> bool:
        """Whether its cells can use a browser. While they cannot, the relay also lists `browser_js`. It must be quick."""
        return True

    def checks(self, settings: Settings) -> list[Check]:
        """What it needs on this machine, for setup and doctor. Changes nothing, and does not start the runtime."""
        return []

    async def live_checks(self, settings: Settings) -> list[Check] | None:
        """Start it and try it, for doctor. If this returns None, doctor runs one cell through a relay."""
        return None

    def recover(self) -> None:  # noqa: B027
        """Clean up after relays that died. Each relay calls this in a thread as it starts, whichever runtime it uses."""


def choose_runtime(runtimes: Mapping[str, Runtime], settings: Settings) -> Runtime:
    name = explain_choice(runtimes, settings).runtime if settings.runtime == "auto" else settings.runtime
    return _named(runtimes, name)


async def hold_trials(runtimes: Mapping[str, Runtime], settings: Settings, *, afresh: bool = True) -> None:
    if settings.runtime == "auto":
        for runtime in runtimes.values():
            await runtime.try_for_auto(settings, afresh=afresh)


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
