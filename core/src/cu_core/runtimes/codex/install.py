"""One installation of the runtime, and how it asks to be launched."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

import cu_core

LAUNCHER = "@oai/cua-repl/bin/cua-repl.mjs"
SURFACES = "CUA_REPL_ENABLED_SURFACES"
SERVICES = "NODE_REPL_TRUSTED_SERVICES"
NODE = "NODE_REPL_NODE_PATH"
ACCESS_CHECK = "BROWSER_USE_ACCESS_EXECUTOR_ID"
"""While this is set, even to nothing, the runtime's browser works only if the app itself vouches for the call."""
_ACCESS_VARIABLES = (ACCESS_CHECK, "BROWSER_USE_ACCESS_PIPE_PATH", "BROWSER_USE_ACCESS_VERIFYING_IDENTITY")
_Seconds = Annotated[float, Meta(gt=0)]


class ServerEntry(Struct, frozen=True):
    """The `cua_repl` server of a `.mcp.json`."""

    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    env_vars: list[str | dict[str, str]] = []
    """Variables to copy from the parent: each a name, or a table with a `name`."""
    cwd: str | None = None
    enabled: bool = True
    enabled_tools: list[str] | None = None
    startup_timeout_sec: _Seconds = 120
    tool_timeout_sec: _Seconds | None = None

    @property
    def surfaces(self) -> list[str]:
        return [name for part in self.env.get(SURFACES, "").split(",") if (name := part.strip())]

    @property
    def services(self) -> dict[str, str] | None:
        """The entry's trusted services, or None if it leaves them to follow its surfaces. Raises `msgspec.DecodeError`."""
        return msgspec.json.decode(self.env[SERVICES], type=dict[str, str]) if SERVICES in self.env else None

    @property
    def has_desktop(self) -> bool:
        services = self.services
        return "computer" in self.surfaces and (services is None or "sky" in services)

    @property
    def has_browser(self) -> bool:
        services = self.services
        return "browser" in self.surfaces and (services is None or "browser" in services)

    @property
    def has_access_check(self) -> bool:
        return ACCESS_CHECK in self.env or ACCESS_CHECK in self.env_vars

    @property
    def node(self) -> str:
        """The app's own Node, which alone may run the app's scripts."""
        return self.env.get(NODE, self.command)

    def with_access_check(self) -> "ServerEntry":
        """For an entry that the installed build did not write itself, and that may therefore lack that build's check."""
        asked_for = {ACCESS_CHECK: os.environ.get(ACCESS_CHECK, "")}
        return replace(self, env={**asked_for, **self.env}, env_vars=[*self.env_vars, *_ACCESS_VARIABLES])


class Install(Struct, frozen=True):
    """One version of the runtime on this machine, with its launch entry."""

    version: str
    entry: ServerEntry
    folder: Path
    """A version's folder in the plugin cache, or the installed app."""
    is_cached: bool = True

    @property
    def identity(self) -> str:
        """Changes whenever what cu has learned about the runtime may no longer hold."""
        entry = self.entry
        return f"{cu_core.__version__} {self.version} {self.folder} {entry.surfaces} {entry.enabled_tools}"

    def unknown_reply(self, what: object) -> str:
        return (
            f"the Codex runtime of ChatGPT {self.version} replied in a way that cu does not know ({what}). "
            "The app may have changed: the user should update cu, or report the output of "
            "`cu doctor --runtime codex`."
        )
