"""Asks in a native dialog. Names reach each program as data, never as part of a script."""

import base64
import html
import os
import re
import shutil
import sys
import textwrap
from pathlib import Path

import anyio
from msgspec import Struct

from cu_core.approvals.protected import DIALOG_MARK
from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.system import paths
from cu_core.system.launching import clean_environment
from cu_core.wire.child import spawn

TITLE = "cu: computer use"
WAIT_SECONDS = 600
LINE_CHARACTERS = 64
PRIVATE_DESKTOP_MARK = "CU_PRIVATE_DESKTOP"
"""Set for programs on cu's private desktop, which the agent sees and no person does."""
_SCRIPTS = Path(__file__).parent / "scripts"


class DialogProgram(Struct, frozen=True):
    """A program that prints the label that was chosen."""

    command: list[str]
    variables: dict[str, str] = {}


def _wrapped(message: str) -> str:
    """Break long lines. These dialogs grow to fit one, which would push its end and their buttons off the screen."""
    return "\n".join(
        textwrap.fill(line, LINE_CHARACTERS, break_on_hyphens=False) for line in message.splitlines()
    )


def zenity_dialog(request: ApprovalRequest) -> DialogProgram:
    buttons = [f"--extra-button={label}" for label in request.labels]
    options = [
        f"--title={TITLE}",
        f"--text={_wrapped(request.message)}",
        f"--timeout={WAIT_SECONDS}",
        "--width=480",
    ]
    # Outside a UTF-8 locale it refuses arguments that are not ASCII.
    return DialogProgram(
        ["zenity", "--question", "--switch", "--no-markup", *options, *buttons], {"LC_ALL": "C.UTF-8"}
    )


def kdialog_dialog(request: ApprovalRequest) -> DialogProgram:
    # Qt guesses whether text is markup, and kdialog expands backslashes, so it is made markup and escaped.
    text = html.escape(_wrapped(request.message)).replace("\\", "&#92;").replace("\n", "<br>")
    items = [word for label in request.with_refusal_last().labels for word in (label, label)]
    return DialogProgram(
        ["kdialog", "--title", TITLE, "--default", request.labels[0], "--menu", f"<qt>{text}</qt>", *items]
    )


def macos_dialog(request: ApprovalRequest) -> DialogProgram:
    return DialogProgram(
        [
            "/usr/bin/osascript",
            "-l",
            "JavaScript",
            str(_SCRIPTS / "ask.js"),
            TITLE,
            request.message,
            *request.labels,
        ]
    )


def windows_dialog(request: ApprovalRequest) -> DialogProgram:
    # Encoded, because an execution policy may forbid script files.
    script = base64.b64encode((_SCRIPTS / "ask.ps1").read_text("utf-8").encode("utf-16-le")).decode()
    program = os.path.join(
        os.environ.get("SYSTEMROOT", r"C:\Windows"), r"System32\WindowsPowerShell\v1.0\powershell.exe"
    )
    variables = {
        "CU_DIALOG_TITLE": TITLE,
        "CU_DIALOG_TEXT": request.message,
        "CU_DIALOG_LABELS": "|".join(request.labels),
    }
    return DialogProgram(
        [program, "-NoProfile", "-NonInteractive", "-STA", "-EncodedCommand", script], variables
    )


async def ask_by_dialog(request: ApprovalRequest) -> Decision | None:
    """Ask in a native dialog, or return None if there is no desktop to ask on. Cancelling closes the dialog."""
    dialog = await _dialog_for(request)
    if dialog is None:
        return None
    printed: list[bytes | None] = []
    complaints = bytearray()
    environment = {**clean_environment(), **dialog.variables, DIALOG_MARK: "1"}
    async with spawn(dialog.command, environment, grace_seconds=0, on_stderr=complaints.extend) as child:
        child.channel.start(printed.append)
        with anyio.move_on_after(WAIT_SECONDS):
            await child.channel.closed.wait()
            await child.exited.wait()
    if not printed and re.search(b"(open|connect to) display", complaints):
        return None
    chosen = b"".join(filter(None, printed[-1:])).decode(errors="replace").strip()
    return dict(zip(request.labels, request.choices, strict=True)).get(chosen, "cancel")


async def _dialog_for(request: ApprovalRequest) -> DialogProgram | None:
    if os.environ.get("CI", "").lower() not in ("", "0", "false") or _is_private_desktop():
        return None
    if sys.platform == "darwin":
        # Only a login at the screen is an Aqua session: not SSH, and not cron.
        session = await anyio.run_process(["/bin/launchctl", "managername"], check=False)
        return (
            macos_dialog(request) if session.stdout.strip() == b"Aqua" or _is_tmux_at_the_screen() else None
        )
    elif sys.platform == "win32":
        return None if os.environ.get("SSH_CONNECTION") else windows_dialog(request)
    elif not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return None
    dialogs = [zenity_dialog(request), kdialog_dialog(request)]
    if "KDE" in os.environ.get("XDG_CURRENT_DESKTOP", ""):
        dialogs.reverse()
    return next((dialog for dialog in dialogs if shutil.which(dialog.command[0])), None)


def _is_tmux_at_the_screen() -> bool:
    """A tmux server calls its session Background, also for the user who is logged in at the Mac's screen."""
    is_local_tmux = bool(os.environ.get("TMUX")) and not os.environ.get("SSH_CONNECTION")
    return is_local_tmux and os.stat("/dev/console").st_uid == os.stat(Path.home()).st_uid


def _is_private_desktop() -> bool:
    authority = Path(os.environ.get("XAUTHORITY", ""))
    return bool(os.environ.get(PRIVATE_DESKTOP_MARK)) or authority.is_relative_to(paths.state_dir())
