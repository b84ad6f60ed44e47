"""macOS's privacy permissions. They belong to the responsible app: the one that the process tree began with."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from cu_core.contract.checks import Check
from cu_core.desktop.permissions import responsible_app
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.container import REFUSES_FROM, macos_version

APP_DATA_SECONDS = 20
SYSTEM_DATABASE = Path("/Library/Application Support/com.apple.TCC/TCC.db")
_ALLOWED = 2
_PANE = "System Settings > Privacy & Security"
_SERVICES = {"Accessibility": "kTCCServiceAccessibility", "Screen Recording": "kTCCServiceScreenCapture"}


def tcc_checks(runtime: str) -> list[Check]:
    platform = sys.platform
    if platform != "darwin":
        return [Check("privacy permissions", "ok", "only macOS has them")]
    app = responsible_app()
    found = [
        Check(
            "responsible app", "ok", f"{app}; a harness that starts in another app needs its own permissions"
        )
    ]
    if runtime == "codex":
        return [*found, *map(service_permission, _SERVICES), app_data(app)]
    return found  # The built-in runtime's own checks cover its two permissions.


def service_permission(name: str) -> Check:
    """Check a permission of the Codex runtime's own service. Only the system's database has another program's."""
    fix = f"Turn on Codex Computer Use in {_PANE} > {name}."
    query = "SELECT auth_value FROM access WHERE service = ? AND client = ?"
    try:
        with closing(sqlite3.connect(f"{SYSTEM_DATABASE.as_uri()}?mode=ro", uri=True)) as database:
            values = database.execute(query, (_SERVICES[name], locations.SERVICE_ID)).fetchall()
    except sqlite3.Error:
        # From macOS 27, not even Full Disk Access opens that database.
        why = "on this macOS" if macos_version() >= REFUSES_FROM else "without Full Disk Access"
        return Check(name, "warn", f"Codex Computer Use needs it; cu cannot tell {why}", fix)
    if (_ALLOWED,) in values:
        return Check(name, "ok", "granted to Codex Computer Use")
    return Check(name, "fail", "not granted to Codex Computer Use", fix)


def app_data(app: str) -> Check:
    """Check that the service's folder can be read. A child tries, since that blocks while the system's prompt is up."""
    folder = locations.service_container()
    fix = f"Add {app} in {_PANE} > Full Disk Access."
    if macos_version() < REFUSES_FROM:
        fix += ' Or allow it to "access data from other apps" when asked.'
    try:
        done = subprocess.run(
            ["/bin/ls", folder], capture_output=True, text=True, env={"LC_ALL": "C"}, timeout=APP_DATA_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Check("App Data", "fail", f"{app} is waiting for an answer to the system's prompt", fix)
    if "No such file" in done.stderr:
        return Check(
            "App Data", "warn", "the service has never run", "Use Computer Use once in the ChatGPT app."
        )
    if done.returncode:
        return Check("App Data", "fail", f"{app} may not read the service's folder", fix)
    return Check("App Data", "ok", f"{app} can read the service's folder")
