"""The cu adapter for Qwen Code."""

import os
import shutil
from pathlib import Path

from cu_core import AddToList, Check, ConfigFile, Edit, Harness, SetupContext, SetValue, hookimpl

SERVER = ("mcpServers", "cu")


def settings(project: Path | None) -> ConfigFile:
    home = Path(os.environ.get("QWEN_HOME") or "~/.qwen").expanduser().absolute()
    return ConfigFile((project / ".qwen" if project else home) / "settings.json", "jsonc")


def is_installed() -> bool:
    return shutil.which("qwen") is not None or settings(None).path.exists()


@hookimpl
def cu_harnesses() -> list[Harness]:
    return [
        Harness("qwen", "Qwen Code", is_installed, has_project_scope=True, config_variables=("QWEN_HOME",))
    ]


@hookimpl
def cu_plan_setup(context: SetupContext) -> list[Edit]:
    file = settings(context.project)
    program, *arguments = context.command
    server = {
        "command": program,
        "args": arguments,
        "env": dict(context.environment),
        "alwaysLoadTools": True,  # Otherwise the model must search for the tools.
    }
    edits: list[Edit] = [SetValue(file.path, SERVER, server, file.format)]
    if context.pre_allow:
        for tool in ("mcp__cu__js", "mcp__cu__js_reset", "mcp__cu__browser_js"):
            edits.append(AddToList(file.path, ("permissions", "allow"), tool, file.format))
    return [*edits, *file.other_registrations("mcpServers")]


@hookimpl
def cu_doctor(context: SetupContext) -> list[Check]:
    file = settings(context.project)
    if "cu" in (file.read("mcp", "excluded") or ()):
        return [Check("Qwen Code", "fail", f"{file.path} excludes cu", "Take cu out of mcp.excluded.")]
    return []
