"""Launches from the installed app itself, where the app has not yet written a plugin cache."""

import os
import stat
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from cu_core import CuError
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.install import LAUNCHER, NODE, SURFACES, Install, ServerEntry

MAC_APPS = ("/Applications/ChatGPT.app", "~/Applications/ChatGPT.app")
LINUX_APP = "/usr/lib/chatgpt"
SIGNATURE_SECONDS = 120
_SIGNED_BY_OPENAI = (
    '=anchor apple generic and identifier "com.openai.codex" '
    f'and certificate leaf[subject.OU] = "{locations.TEAM_ID}"'
)
_CLI_PATHS = ("codex-cli/CodexCLI.app/Contents/MacOS/codex", "codex-cli/bin/codex", "codex")


class _Manifest(Struct):
    runtime_archive_version: str


def app_folders() -> list[Path]:
    """The places where the app is installed. On Windows, the Store app's copies of the runtime, newest first."""
    platform = sys.platform
    if platform == "win32":
        copies = Path(os.environ.get("LOCALAPPDATA", ""), "OpenAI/Codex/runtimes/cua_node").glob("*")
        return sorted(copies, key=os.path.getmtime, reverse=True)
    folders = [Path(each).expanduser() for each in (MAC_APPS if platform == "darwin" else [LINUX_APP])]
    return [folder for folder in folders if folder.is_dir()]


def install_in(app: Path) -> Install:
    if (app / "bin/node.exe").exists():
        resources, runtime, modules, suffix = None, app, app / "bin/node_modules", ".exe"
    else:
        resources = app / ("Contents/Resources" if app.suffix == ".app" else "resources")
        runtime, modules, suffix = resources / "cua_node", resources / "cua_node/lib/node_modules", ""
    node, node_repl = runtime / f"bin/node{suffix}", runtime / f"bin/node_repl{suffix}"
    launcher = modules / LAUNCHER
    for needed in (node, node_repl, launcher):
        if not needed.is_file():
            raise CuError(f"it has no {needed.relative_to(app)}")
    version, home = _version(app, runtime), locations.codex_home()
    trusted = [home, modules, *([resources / "plugins"] if resources else [])]
    environment = {
        "PATH": os.pathsep.join([str(node.parent), os.environ.get("PATH", os.defpath)]),
        "CODEX_HOME": str(home),
        SURFACES: "browser,computer",
        "CUA_REPL_NODE_REPL_PATH": str(node_repl),
        "CUA_REPL_BROWSER_ENV": "codex-app",
        NODE: str(node),
        "NODE_REPL_NODE_MODULE_DIRS": str(modules),
        "NODE_REPL_TRUSTED_CODE_PATHS": os.pathsep.join(map(str, trusted)),
        "NODE_REPL_NATIVE_PIPE_CONNECT_TIMEOUT_MS": "1000",
        "BROWSER_USE_AVAILABLE_BACKENDS": "chrome",
        "BROWSER_USE_TINYSKY_ENABLED": "1",
        "BROWSER_USE_CODEX_APP_BUILD_FLAVOR": "prod",
        "BROWSER_USE_CODEX_APP_VERSION": version,
    }
    if resources and (cli := next((each for each in _CLI_PATHS if (resources / each).is_file()), None)):
        environment["CODEX_CLI_PATH"] = str(resources / cli)
    if (service := modules / "@oai/sky/Codex Computer Use.app").is_dir():
        environment["SKY_CUA_SERVICE_PATH"] = str(service)
    entry = ServerEntry(str(node), [str(launcher)], environment)
    return Install(version, entry.with_access_check(), app, is_cached=False)


def _version(app: Path, runtime: Path) -> str:
    try:
        if app.suffix == ".app":
            import plistlib

            info = plistlib.loads((app / "Contents/Info.plist").read_bytes())
            return str(info["CFBundleShortVersionString"])
        return msgspec.json.decode(
            (runtime / "manifest.json").read_bytes(), type=_Manifest
        ).runtime_archive_version
    except Exception as error:  # plistlib raises whatever its parsers do.
        raise CuError(f"its version cannot be read ({error})") from None


def verify(app: Path) -> None:
    """Raise if the app may have been tampered with. Windows is not checked, since its copy is in the user's own folder."""
    problem = _signature_problem(app) if app.suffix == ".app" else _ownership_problem(app)
    if problem:
        raise CuError(f"cu will not run {app}: {problem}. Install the ChatGPT app again.")


def _signature_problem(app: Path) -> str | None:
    import subprocess

    command = ["/usr/bin/codesign", "--verify", "--deep", "--strict", "-R", _SIGNED_BY_OPENAI, str(app)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=SIGNATURE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"its signature could not be checked ({error})"
    return (
        f"it does not carry OpenAI's signature ({' '.join(done.stderr.split())})" if done.returncode else None
    )


def _ownership_problem(app: Path) -> str | None:
    """Whether an account other than root and this one could change the code, or a folder above it."""
    if sys.platform == "win32":
        return None
    inside = [
        Path(folder, name) for folder, *names in os.walk(app / "resources") for name in names[0] + names[1]
    ]
    targets = {path.resolve() for path in [app / "resources", *inside] if path.exists()}
    for path in sorted(targets | {parent for target in targets for parent in target.parents}):
        status = path.stat()
        if status.st_uid not in (0, os.getuid()):
            return f"{path} belongs to another user"
        writers = stat.S_IWOTH | (stat.S_IWGRP if status.st_gid else 0)
        is_sticky_above = status.st_mode & stat.S_ISVTX and not path.is_relative_to(app.resolve())
        if status.st_mode & writers and not is_sticky_above:
            return f"other users can write to {path}"
    return None
