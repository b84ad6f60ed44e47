"""What the runtime needs on this machine, found without starting it."""

import os
import sys

from cu_core import Check, CuError, Settings
from cu_core.runtimes.codex import installed_app, journal, locations, service
from cu_core.runtimes.codex.chrome import chrome_checks
from cu_core.runtimes.codex.discovery import INSTALL_FIX, NO_SURFACE, discover
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.turn_end import native_client


def checks(settings: Settings) -> list[Check]:
    found = discover()
    others = f"; passed over {'; '.join(found.passed_over)}" if found.passed_over else ""
    if (install := found.install) is None:
        detail = (
            f"{NO_SURFACE}: the ChatGPT app was not found, nor its runtime under {locations.codex_home()}"
        )
        return [Check("chatgpt app", "fail", detail + others, INSTALL_FIX)]
    if not install.is_cached:
        try:
            installed_app.verify(install.folder)
        except CuError as error:
            return [Check("chatgpt app", "fail", str(error), INSTALL_FIX)]
    return [
        Check("chatgpt app", "ok", f"{install.version}, from {install.folder}{others}"),
        _desktop(install, settings),
        *(_mac(install) if sys.platform == "darwin" else []),
        *(_linux() if sys.platform == "linux" else []),
        *(chrome_checks(install) if settings.chrome else []),
        _journal(),
    ]


def _desktop(install: Install, settings: Settings) -> Check:
    if install.entry.has_desktop:
        return Check("desktop control", "ok", "enabled")
    detail = f"{NO_SURFACE} for apps: the app has enabled only {install.entry.surfaces}"
    return Check("desktop control", "warn" if settings.chrome else "fail", detail, INSTALL_FIX)


def _mac(install: Install) -> list[Check]:
    found = []
    if (size := locations.socket_path_bytes()) > locations.MAX_SOCKET_BYTES:
        detail = f"its path takes {size} bytes, and macOS allows {locations.MAX_SOCKET_BYTES}"
        fix = "Use an account whose name has at most 13 characters, or: cu setup --runtime builtin"
        found.append(Check("service socket", "fail", detail, fix))
    if not native_client(install):
        detail = "SkyComputerUseClient was not found, so the service is not told when a turn ends"
        found.append(Check("turn-end command", "warn", detail, "Use Computer Use once in the ChatGPT app."))
    if taps := service.active_input_taps(install):
        detail = f"the service holds {taps}. Outside a turn, that can double the keys that you type"
        fix = "If no agent is working, quit SkyComputerUseService in Activity Monitor."
        found.append(Check("input taps", "warn", detail, fix))
    return found


def _linux() -> list[Check]:
    detail = "on Linux this runtime asks about no app and runs with its sandbox off; you are asked once a conversation"
    found = [Check("approvals", "warn", detail, "For an approval for each app: cu setup --runtime builtin")]
    if not os.environ.get("DISPLAY"):
        found.append(
            Check("display", "warn", "DISPLAY is not set", "Start the harness inside an X11 session.")
        )
    return found


def _journal() -> Check:
    try:
        turns = journal.open_turns()
    except CuError as error:
        return Check("open turns", "fail", str(error), f"Delete {locations.journal()}")
    if orphans := sum(entry.is_orphan for entry in turns):
        return Check(
            "open turns", "warn", f"{orphans} left by relays that died", "The next relay to start ends them."
        )
    return Check("open turns", "ok", str(len(turns)))
