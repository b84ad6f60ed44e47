"""One line on what to do for each error that the runtime is known to give. Model code can catch and print any."""

import re

from cu_core import BROWSER_TOOL
from cu_core.runtimes.codex.discovery import NO_SURFACE

APP_ACCESS_BLOCKED = "precondition failed: computer-use app access blocked"
_DOCTOR = "`cu doctor --runtime codex`"
PRIVACY_FIX = (
    "The user should give Full Disk Access to the app that `cu doctor --runtime codex --tcc` names, or run "
    '`cu setup --runtime builtin`. Before macOS 27 they can instead allow the prompt about "data from other apps".'
)
BUILTIN_FIX = "cu's own runtime reaches their Chrome with no sign-in: `cu setup --runtime builtin --chrome`."
_REPORT = (
    f"This is a fault in cu, or the app has changed. Ask the user to report it with the output of {_DOCTOR}."
)
_USE_OURS = f"Use {BROWSER_TOOL} for tabs. If it is not listed, the user should restart the harness."
_START_OVER = "Variables are gone and the turn has ended. Get the app or tab again"
_DO_NOT = "Do not try again or reach it another way"

# The runtime reports these only as text. They are matched at the start of its error, where a page's text cannot be.
LOST_KERNEL = re.compile(
    r"(js execution timed out|trusted Node process exited unexpectedly|js sandbox changed); kernel reset"
    r"|js execution reset|node_repl kernel unhandled rejection"
)
SPOILT_TURN = re.compile("Debugger unattached|Computer Use is unavailable because the current turn ended")
"""Errors that repeat for as long as the turn's id is used, so the turn must be ended."""
NO_SERVICE = "Sky Computer Use native pipe startup failed"
ACCESS_REFUSED = "The browser access host is unavailable"
NO_CHROME = re.compile(
    f"{ACCESS_REFUSED}|Codex auth token is unavailable|Browser is not available: (?:chrome|edge)"
)

# Patterns, each narrow enough that a page's or an app's own words do not match.
_ADVICE = {
    "Missing required Codex turn metadata": _REPORT,
    "js execution timed out": f"{_START_OVER}, and split the work or raise timeout_ms.",
    "js execution reset": f"{_START_OVER}. Actions that were already sent are not undone.",
    "trusted Node process exited unexpectedly": f"{_START_OVER}. If it repeats, the user should run {_DOCTOR}.",
    "js sandbox changed": f"{_START_OVER}, then run the cell again.",
    "node_repl kernel unhandled rejection": f"{_START_OVER}, and await every promise.",
    "createElicitation is unavailable": _REPORT,
    "Computer Use was not approved to": f"{_DO_NOT}: ask the user.",
    "Computer Use is not allowed to use the app": f"The runtime forbids this app, whatever is approved. {_DO_NOT}.",
    "Computer Use is blocked from using the app": f"Only the user's administrator can change that. {_DO_NOT}.",
    "Computer Use is unavailable because the current turn ended": (
        "Run the cell again. If that fails too, call js_reset, which starts a new turn."
    ),
    "explicitly stopped by the user": f"The user pressed Stop. {_DO_NOT}: ask them what to do.",
    ACCESS_REFUSED: (
        "This version of ChatGPT lets only the app itself use its browser, and cu leaves that check in place. "
        f"{_USE_OURS}"
    ),
    NO_SERVICE: (
        "The Computer Use service is unreachable, as happens after an app update. The user should quit ChatGPT "
        f"and Codex Computer Use, open ChatGPT again, and run {_DOCTOR}."
    ),
    r"Trusted RPC service is not configured|cua\.(getApp|listApps) is not a function": (
        f"{NO_SURFACE}. The user should turn on Computer Use in the ChatGPT app, or run "
        "`cu setup --runtime builtin`."
    ),
    "is already part of browser session": (
        "Another agent holds that tab until its turn ends. Open a new tab, or try again in a few seconds: "
        "cu frees the tabs of sessions that have died."
    ),
    "Debugger unattached": "Get the tab again. If that fails too, call js_reset, which ends the turn and frees it.",
    r"The user has requested that \S+ should not be used": (
        f"The site is refused. {_DO_NOT}. The user can undo a mistake with `cu sites forget`."
    ),
    "Browser is not available: ": (
        f"The user should open Chrome with the ChatGPT extension on, and run {_DOCTOR}. Or {BUILTIN_FIX}"
    ),
    "Codex auth token is unavailable": f"The user must sign in to the ChatGPT app; an API key will not do. Or {BUILTIN_FIX}",
    r"cua\.(createBrowserTab|getTab|getBrowser|listTabs|listBrowsers) is not a function": (
        f"This tool has no browser. {_USE_OURS}"
    ),
}
_PERMISSIONS = (
    "The user must allow Codex Computer Use under Accessibility and Screen Recording, in System Settings > "
    "Privacy & Security. `cu doctor --runtime codex --tcc` checks them."
)
_SERVER_ERROR = re.compile(r"Computer Use server error (-?\d+)")
_BY_CODE = {
    "-10000": f"The service trusts only the signed app's own launch. The user should reinstall ChatGPT and run {_DOCTOR}.",
    "-10005": (
        "The app may have no window open: read its state again, or ask the user to open one. "
        "If every app call fails so, the user should open the ChatGPT app and leave it running."
    ),
    "-10006": _ADVICE["Computer Use is not allowed to use the app"],
    "-10009": _PERMISSIONS,
    "-10012": _ADVICE["explicitly stopped by the user"],
    "-10014": _PERMISSIONS,
    "-10015": f"The runtime blocks this URL. {_DO_NOT}.",
    "-10016": "The user has taken over the app. Ask them before you go on, and read its state again.",
    "-10018": "Several apps have that name. Pass a bundle id from cua.listApps().",
    "-10020": "The screen is locked. Ask the user to unlock it.",
    "-10021": _ADVICE["Computer Use is unavailable because the current turn ended"],
}


def advice_for(text: str) -> list[str]:
    lines = [line for known, line in _ADVICE.items() if re.search(known, text)]
    lines += [_BY_CODE.get(code, f"The user should run {_DOCTOR}.") for code in _SERVER_ERROR.findall(text)]
    return list(dict.fromkeys(lines))
