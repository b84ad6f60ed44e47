"""What the answers so far mean for a request. No I/O."""

from typing import Literal

from cu_core.approvals.kinds import KINDS, OTHER
from cu_core.approvals.sites import wildcard_covers
from cu_core.contract.approval import Decision, Target, subject_of
from cu_core.system.versioned_json import Versioned

Ruling = Literal["allow", "denied", "unasked", "ask"]
"""`unasked` means that the `safe` policy refuses the target without asking anyone."""


class Grants(Versioned):
    """The targets that are allowed and denied, either for one conversation or for good."""

    allowed: list[Target] = []
    denied: list[Target] = []

    def record(self, target: Target, decision: Decision) -> None:
        """Store an answer, in place of any earlier one about the same target."""
        self.allowed = [known for known in self.allowed if not _same(known, target)]
        self.denied = [known for known in self.denied if not _same(known, target)]
        (self.denied if decision == "deny" else self.allowed).append(target)

    def drop(self, target: Target, *, allowed: bool = True, denied: bool = True) -> bool:
        """Drop the answers about a target, and about scripts and files on it. Returns False if there were none."""
        count = len(self.allowed) + len(self.denied)
        self.allowed = [known for known in self.allowed if not (allowed and _concerns(known, target))]
        self.denied = [known for known in self.denied if not (denied and _concerns(known, target))]
        return count != len(self.allowed) + len(self.denied)

    def allows(self, target: Target) -> bool:
        """Whether the target is allowed, by its own id or by a wildcard."""
        return any(_covers(known, target) for known in self.allowed)


def rule(target: Target, policy: str, lasting: Grants, conversation: Grants) -> Ruling:
    if any(_same(known, target) for known in conversation.denied):
        return "denied"
    if any(_same(known, target) for known in conversation.allowed) or lasting.allows(target):
        return "allow"
    if policy == "auto" and KINDS.get(target.kind, OTHER).automatic:
        return "allow"
    return "unasked" if policy == "safe" else "ask"


def _same(one: Target, other: Target) -> bool:
    # Bundle ids and Windows paths ignore case; other paths do not.
    caseless = one.kind == other.kind == "app" and not one.id.startswith("/")
    return one == other or (caseless and one.id.casefold() == other.id.casefold())


def _covers(granted: Target, target: Target) -> bool:
    return _same(granted, target) or (
        granted.kind == target.kind == "site" and wildcard_covers(granted.id, target.id)
    )


def _concerns(known: Target, target: Target) -> bool:
    return _same(known, target) or _same(subject_of(known), target)
