"""One installation of the runtime, and how it asks to be launched."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

SURFACES = "CUA_REPL_ENABLED_SURFACES"
SERVICES = "NODE_REPL_TRUSTED_SERVICES"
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


class Install(Struct, frozen=True):
    """One version of the runtime on this machine, with its launch entry."""

    version: str
    entry: ServerEntry
    folder: Path
    """A version's folder in the plugin cache, or the installed app."""
    is_cached: bool = True

    def unknown_reply(self, what: object) -> str:
        return (
            f"the Codex runtime of ChatGPT {self.version} replied in a way that cu does not know ({what}). "
            "The app may have changed: the user should update cu, or report the output of "
            "`cu doctor --runtime codex`."
        )
