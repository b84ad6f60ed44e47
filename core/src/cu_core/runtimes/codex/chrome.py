"""Read-only checks of what the runtime needs to reach the user's Chrome."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from cu_core import FULL_DISK_ACCESS_FIX, Check, Settings
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.launching import environment_of

EXTENSION_ID = "hehggadaopoacecdllhhajmbjkdcmajg"
HOST_MANIFEST = "com.openai.codexextension.json"
SCRIPT_SECONDS = 15
OR_BUILTIN = (
    "Or use cu's own runtime, which reaches your Chrome with no sign-in: cu setup --runtime builtin --chrome"
)


def chrome_checks(install: Install) -> list[Check]:
    try:
        with suppress(FileNotFoundError):
            os.listdir(_chrome_data())
    except PermissionError:
        detail = "cu may not read Chrome's data folder, so it cannot check the extension"
        return [Check("chrome extension", "warn", detail, FULL_DISK_ACCESS_FIX), _sign_in()]
    return [_extension(install), _native_host(install), _sign_in()]


def _extension(install: Install) -> Check:
    state = _ask_app(install, "check-extension-installed.js", "installed") or {
        "installed": any(_chrome_data().glob(f"*/Extensions/{EXTENSION_ID}"))
    }
    if not state["installed"]:
        fix = f"Install it: https://chromewebstore.google.com/detail/{EXTENSION_ID} {OR_BUILTIN}"
        return Check("chrome extension", "fail", "the ChatGPT extension is not installed in Chrome", fix)
    if state.get("enabled") is False:
        fix = f"Turn it on at chrome://extensions. {OR_BUILTIN}"
        return Check("chrome extension", "fail", "the ChatGPT extension is turned off", fix)
    return Check("chrome extension", "ok", "installed")


def _native_host(install: Install) -> Check:
    state = _ask_app(install, "check-native-host-manifest.js", "correct")
    if state["correct"] if state else os.path.isfile(_json_in(_host_manifest()).get("path") or ""):
        return Check("chrome native host", "ok", "registered")
    fix = f"Set up Chrome in the ChatGPT app's Computer Use settings, then restart Chrome. {OR_BUILTIN}"
    return Check("chrome native host", "fail", f"{HOST_MANIFEST} is missing, or names a missing program", fix)


def _sign_in() -> Check:
    """Check that there is a ChatGPT sign-in. Its tokens are neither used nor shown."""
    home = locations.codex_home()
    auth = _json_in(home / "auth.json")
    if auth.get("tokens"):
        return Check("chatgpt sign-in", "ok", "signed in")
    fix = f"Sign in to the ChatGPT app with a ChatGPT account. {OR_BUILTIN}"
    if auth.get("OPENAI_API_KEY"):
        return Check(
            "chatgpt sign-in", "fail", "there is only an API key, which Chrome use does not accept", fix
        )
    with suppress(OSError, ValueError):
        import tomllib

        config = tomllib.loads((home / "config.toml").read_text("utf-8-sig"))
        if config.get("cli_auth_credentials_store") in ("keyring", "auto"):
            return Check(
                "chatgpt sign-in", "warn", "it is kept in the system keyring, where cu does not look", fix
            )
    return Check("chatgpt sign-in", "fail", f"there is none in {home}", fix)


def _ask_app(install: Install, script: str, key: str) -> dict[str, Any] | None:
    """Run one of the app's own check scripts, which know more than the files show. None if no such script answers."""
    folders = [
        *(each / "plugins/openai-bundled/plugins/chrome" for each in Path(install.entry.node).parents[2:3]),
        locations.bundled_plugins() / "chrome/latest",
    ]
    for path in filter(Path.is_file, (folder / "scripts" / script for folder in folders)):
        with suppress(OSError, subprocess.TimeoutExpired, msgspec.DecodeError):
            done = subprocess.run(
                [install.entry.node, path, "--browser", "chrome", "--json"],
                env=environment_of(install.entry, Settings(chrome=True)),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SCRIPT_SECONDS,
            )
            if key in (answer := msgspec.json.decode(done.stdout, type=dict[str, Any])):
                return answer
    return None


def _chrome_data() -> Path:
    return {
        "darwin": Path.home() / "Library/Application Support/Google/Chrome",
        "win32": Path(os.environ.get("LOCALAPPDATA", ""), "Google/Chrome/User Data"),
    }.get(sys.platform, Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "google-chrome"))


def _host_manifest() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", ""), "OpenAI/extension", HOST_MANIFEST)
    return _chrome_data() / "NativeMessagingHosts" / HOST_MANIFEST


def _json_in(path: Path) -> dict[str, Any]:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, Any])
    except (OSError, ValueError):
        return {}
