"""Finds the runtime. Done at every launch, because the app updates itself and rewrites its entry."""

import os
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from cu_core import CuError
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.install import SERVICES, Install, ServerEntry
from cu_core.runtimes.codex.installed_app import app_folders, install_in
from cu_core.runtimes.codex.wrapper import unwrapped

NO_SURFACE = "precondition failed: no Computer Use surface"
INSTALL_FIX = (
    "Install the ChatGPT desktop app, open it once and turn on Computer Use in its settings; "
    "or use cu's own runtime: cu setup --runtime builtin"
)


class _Servers(Struct):
    cua_repl: ServerEntry


class _File(Struct, rename="camel"):
    mcp_servers: _Servers


class Discovery(Struct):
    """The installation to use, if any, and why each other one was passed over."""

    install: Install | None = None
    passed_over: list[str] = []

    def require(self) -> Install:
        if self.install:
            return self.install
        others = f" Passed over: {'; '.join(self.passed_over)}." if self.passed_over else ""
        raise CuError(
            f"{NO_SURFACE}: the ChatGPT app's runtime is not under {locations.codex_home()}, "
            f"and the app itself was not found.{others} {INSTALL_FIX}"
        )


def discover() -> Discovery:
    found = Discovery()
    for age, folder in enumerate(_cached_versions(found.passed_over)):
        if found.install:
            found.passed_over.append(f"{folder.name}: older")
            continue
        try:
            entry = _read_entry(folder / ".mcp.json")
            found.install = Install(folder.name, entry.with_access_check() if age else entry, folder)
        except CuError as error:
            found.passed_over.append(f"{folder.name}: {error}")
    for folder in [] if found.install else app_folders():
        try:
            found.install = install_in(folder)
            break
        except CuError as error:
            found.passed_over.append(f"{folder}: {error}")
    return found


def _cached_versions(passed_over: list[str]) -> list[Path]:
    """The version folders in the app's plugin cache, newest first."""
    cache = locations.bundled_plugins() / "unified-computer-use"
    try:
        names = sorted(name for name in os.listdir(cache) if not name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        passed_over.append(f"{cache}: {error.strerror}")
        return []
    versions = [name for name in names if re.fullmatch(r"[0-9]+(\.[0-9]+)*", name)]
    passed_over += [f"{name}: not a version number" for name in names if name not in versions]
    versions.sort(key=lambda name: [int(part) for part in name.split(".")], reverse=True)
    return [cache / name for name in versions]


def _read_entry(path: Path) -> ServerEntry:
    try:
        entry = msgspec.json.decode(path.read_text("utf-8-sig"), type=_File).mcp_servers.cua_repl
    except OSError as error:
        raise CuError(f"cannot read {path.name} ({error.strerror})") from None
    except ValueError as error:
        raise CuError(f"{path.name} is half-written or in a new format ({error})") from None
    if not entry.enabled:
        raise CuError("its entry is disabled")
    entry = unwrapped(entry)
    if not (os.path.isabs(entry.command) and os.path.isfile(entry.command)):
        raise CuError(f"its command {entry.command} is not an existing absolute path")
    for script in entry.args:
        if os.path.isabs(script) and script.endswith((".mjs", ".js")) and not os.path.isfile(script):
            raise CuError(f"its launcher {script} is missing")
    try:
        entry.services  # noqa: B018
    except msgspec.DecodeError:
        raise CuError(f"its {SERVICES} is not a JSON object of names") from None
    return entry
