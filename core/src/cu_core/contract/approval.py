"""The question that a person is asked."""

import re
from typing import Literal

from msgspec import Struct, structs

from cu_core.contract.events import Turn

Decision = Literal["once", "session", "always", "deny", "cancel"]
"""An answer. `once` allows one operation, `session` lasts for the conversation, and `cancel` stores nothing."""

CHOICE_LABELS: dict[Decision, str] = {
    "deny": "Deny",
    "session": "Allow for this conversation",
    "always": "Always allow",
}
HANDOVER = "handover"
"""The kind of target that `cua.askUser` asks about. Its `session` means Done and its `deny` Cancel; neither is stored."""
_HANDOVER_LABELS: dict[Decision, str] = {"deny": "Cancel", "session": "Done"}
MAX_REQUEST = 300
MAX_NAME = 300
MAX_ACTIVITY = 100
_ABOUT_AN_ORIGIN = ("evaluate", "upload", "download")
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class Target(Struct, frozen=True):
    """The app, site or other thing that a grant is for."""

    kind: str
    """A key of `cu_core.approvals.kinds.KINDS`, such as `site` or `app`, or else `handover` or `other`.

    Lists of what agents are using also hold the kind `tab`.
    """
    id: str
    """An origin, or an app's bundle id, desktop id or executable. Never a title."""


class ApprovalRequest(Struct, frozen=True):
    """A question about one target, with the answers that the person may choose from."""

    target: Target
    question: str
    """One line. It can hold a name that an app chose, so show it as text."""
    choices: tuple[Decision, ...]
    """In the order to show them. The refusal is first, since a stray Enter picks the first."""
    warning: str | None = None
    """Set for a high-risk target. Always show it."""
    turn: Turn | None = None
    activity: str | None = None
    """What the agent says that it is doing. A page may have told it what to say, so mark it as the agent's words."""

    @property
    def labels(self) -> list[str]:
        """The words to show for each of `choices`, in the same order."""
        labels = _HANDOVER_LABELS if self.target.kind == HANDOVER else CHOICE_LABELS
        return [labels[choice] for choice in self.choices]

    @property
    def message(self) -> str:
        """The question, with its warning and the agent's words."""
        lines = [self.question, *([f"Warning: {self.warning}"] if self.warning else [])]
        if words := " ".join(re.sub('["“”„‟«»＂]', "'", self.activity or "").split()):
            most = MAX_REQUEST if self.target.kind == HANDOVER else MAX_ACTIVITY
            cut = words if len(words) <= most else f"{words[:most]}…"
            lines.append(f'The agent says: "{as_text(cut)}"')
        return "\n".join(lines)

    def with_refusal_last(self) -> "ApprovalRequest":
        """For a list that can preselect the refusal. In a harness's own prompts, the key 1 allows."""
        return structs.replace(self, choices=(*self.choices[1:], self.choices[0]))


def upload_target(origin: str, path: str) -> Target:
    return Target("upload", f"{origin} {path}")


def subject_of(target: Target) -> Target:
    """For a request about scripts or files, the site that it concerns. Any other target is returned as it is."""
    return Target("site", target.id.partition(" ")[0]) if target.kind in _ABOUT_AN_ORIGIN else target


def as_text(untrusted: str) -> str:
    """Escape control characters, which could move a terminal's cursor or reorder the words around them."""
    return _NOT_TEXT.sub(lambda found: ascii(found[0])[1:-1], untrusted)


def as_name(untrusted: str) -> str:
    """Make untrusted text safe to show, as one short line.

    Long text is cut in the middle, since its end is what tells one host or file from another.
    """
    name = as_text(" ".join(untrusted.split()))
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME // 2]}…{name[-MAX_NAME // 2 :]}"
