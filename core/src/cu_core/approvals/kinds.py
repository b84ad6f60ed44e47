"""The kinds of thing that need approval, and the words for each."""

import os
import re

from msgspec import Struct

from cu_core.contract.approval import ApprovalRequest, Decision, Target, as_name
from cu_core.contract.events import Turn


class Kind(Struct, frozen=True):
    """How one kind of target is asked about, and which answers it may get."""

    question: str
    warning: str | None = None
    can_last: bool = False
    """Whether "always" may be offered."""
    automatic: bool = True
    """Whether the `auto` policy covers it."""


KINDS = {
    "site": Kind("Allow the agent to use {}?", can_last=True),
    "app": Kind("Allow the agent to use {}?", can_last=True),
    "evaluate": Kind(
        "Allow the agent to run scripts on {}?", "The agent could read this site's cookies and passwords."
    ),
    "upload": Kind("Allow the agent to upload {}?", "The agent will give that site your file."),
    "download": Kind("Allow the agent to download files from {}?"),
    "flow": Kind("Allow the agent to save the flow {}?"),
    "paste": Kind(
        "Allow the agent to paste what you have copied into {}?",
        "The agent will see it, and whatever you copy later. It may be a password.",
        automatic=False,
    ),
    "overwrite": Kind(
        "Allow the agent to copy from {}?",
        "cu cannot put back what is on your clipboard now.",
        automatic=False,
    ),
    "desktop": Kind(
        "Allow the agent to use this whole computer through {}?",
        "On Linux this runtime has no approval for each app, and it runs with its sandbox off. The agent "
        "could drive every window, terminals included, and use your files, network and programs.",
    ),
    "audio": Kind(
        "Allow the agent to record this computer's audio?",
        "The agent will hear whatever plays, calls included.",
        automatic=False,
    ),
    "history": Kind(
        "Allow the agent to read your browsing history?",
        "The agent will see the pages that you have visited.",
        automatic=False,
    ),
}
OTHER = Kind(
    "The agent's runtime asks: {}", "cu does not know what this would let the agent do.", automatic=False
)

_BROWSERS = "safari chrome chromium firefox edgemac msedge edge brave thebrowser opera operasoftware vivaldi zen epiphany"
_PASSWORD_MANAGERS = (
    "passwords keychainaccess 1password onepassword onepassword7 bitwarden keepass keepassxc lastpass dashlane "
    "enpass seahorse kwalletmanager kwalletmanager5 secrets"
)
_HIGH_RISK = "The agent could see or change sensitive data there."


def build_request(
    target: Target,
    name: str = "",
    *,
    offers_always: bool = True,
    high_risk: bool = False,
    turn: Turn | None = None,
) -> ApprovalRequest:
    """The question to ask about a target, with its choices and any warning.

    `name` is what to call the target. An app's id is shown beside it, since any app can claim any name.
    An upload is called by its id alone, since a name is also quoted to the agent.
    """
    kind = KINDS.get(target.kind, OTHER)
    subject = as_name(name or target.id)
    if target.kind == "app" and name not in ("", target.id):
        subject += f" ({as_name(target.id)})"
    warning = kind.warning or (_app_warning(target.id) if target.kind == "app" else None)
    if target.kind == "upload":
        origin, _, path = target.id.partition(" ")
        subject, warning = f"{as_name(path)} to {as_name(origin)}", _file_warning(path) or warning
    # A star in a lasting grant is a wildcard, which only `cu sites allow` may write.
    lasts = offers_always and kind.can_last and "*" not in target.id
    choices: tuple[Decision, ...] = ("deny", "session", "always") if lasts else ("deny", "session")
    question = kind.question.format(subject)
    return ApprovalRequest(target, question, choices, warning or (_HIGH_RISK if high_risk else None), turn)


def _file_warning(path: str) -> str | None:
    from cu_core.approvals.private_files import forbidden_on_disk, holds_credentials

    if not os.path.isabs(path):  # The Codex runtime does not say which files.
        return None
    if part_of := forbidden_on_disk(path):
        return (
            f"This is part of {part_of}, which cu never uploads. Allowing it only lets the agent be told so."
        )
    if holds_credentials(path):
        return "This file seems to hold keys or passwords. That site could use them to act as you."
    if path.endswith(os.sep):
        return "The agent will give that site every file in this folder, and in the folders inside it."
    return None


def _app_warning(app_id: str) -> str | None:
    words = set(re.split(r"[^a-z0-9]+", app_id.lower()))
    if words & set(_PASSWORD_MANAGERS.split()):
        return "This is a password manager. The agent could read every password in it."
    if words & set(_BROWSERS.split()):
        return "This is a browser. The agent could use every site that you are signed in to, with no further approval."
    return None
