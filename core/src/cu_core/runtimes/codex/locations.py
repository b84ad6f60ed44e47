"""Where the app keeps its files, and where cu keeps those about it."""

import os
from pathlib import Path

from cu_core import state_dir

TEAM_ID = "2DC432GLL2"
SERVICE_ID = "com.openai.sky.CUAService"
MAX_SOCKET_BYTES = 103


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def bundled_plugins() -> Path:
    return codex_home() / "plugins/cache/openai-bundled"


def service_container() -> Path:
    """The native service's folder on macOS. Touching it can raise the "data from other apps" prompt, which blocks."""
    return Path.home() / f"Library/Group Containers/{TEAM_ID}.{SERVICE_ID}"


def app_approvals() -> Path:
    return service_container() / "Library/Application Support/Software/ComputerUseAppApprovals.json"


def socket_path_bytes() -> int:
    return len(os.fsencode(service_container() / "IPC/computeruse.sock"))


def own_dir() -> Path:
    return state_dir() / "codex"


def journal() -> Path:
    return own_dir() / "turns.json"
