"""The cu adapter for Qwen Code."""

import os
from dataclasses import dataclass
from pathlib import Path

import anyio

from cu_core import (
    AddToList,
    ApprovalRequest,
    Caller,
    Check,
    ConfigFile,
    Decision,
    Edit,
    Event,
    Harness,
    HookCall,
    SetupContext,
    SetValue,
    TurnEnded,
    TurnStarted,
    find_program,
    hookimpl,
)

SERVER = ("mcpServers", "cu")


def settings(project: Path | None) -> ConfigFile:
    home = Path(os.environ.get("QWEN_HOME") or "~/.qwen").expanduser().absolute()
    return ConfigFile((project / ".qwen" if project else home) / "settings.json", "jsonc")


def is_installed() -> bool:
    return find_program("qwen") is not None or settings(None).path.exists()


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
    return [*edits, *hook_edits(context), *file.other_registrations("mcpServers")]


def hook_edits(context: SetupContext) -> list[Edit]:
    file, edits = settings(context.project), []
    for event in ("UserPromptSubmit", "Stop"):
        hook = {"type": "command", "command": context.hook_command(event, powershell=True)}
        edits.append(AddToList(file.path, ("hooks", event), {"hooks": [hook]}, file.format))
    return edits


@dataclass
class Payload:
    session_id: str
    prompt_id: str | None = None


@hookimpl
def cu_translate_hook(call: HookCall) -> list[Event]:
    payload = call.payload_as(Payload)
    # Qwen Code sends UserPromptSubmit after each tool's result too. The id shows that it is the same turn.
    caller = Caller(payload.session_id, turn=payload.prompt_id)
    return [TurnStarted(caller) if call.event == "UserPromptSubmit" else TurnEnded(caller)]


POPUP = """printf '%s\\nAllow it for this conversation? Type yes or no: ' "$QUESTION"; read -r answer
case $answer in yes) exit 10 ;; no) exit 11 ;; *) exit 12 ;; esac"""


@hookimpl
async def cu_request_approval(request: ApprovalRequest) -> Decision | None:
    if "TMUX" not in os.environ:
        return None
    # The message can hold a name that a page chose, so it goes in a variable and never in the script.
    popup = ["tmux", "display-popup", "-E", "-e", f"QUESTION={request.message}\n", "sh", "-c", POPUP]
    status = (await anyio.run_process(popup, check=False)).returncode
    return {10: "session", 11: "deny", 12: "cancel"}.get(status)


@hookimpl
def cu_doctor(context: SetupContext) -> list[Check]:
    file = settings(context.project)
    if "cu" in (file.read("mcp", "excluded") or ()):
        return [Check("Qwen Code", "fail", f"{file.path} excludes cu", "Take cu out of mcp.excluded.")]
    return []
