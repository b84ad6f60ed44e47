"""What the answers so far mean for a request. No I/O."""

from typing import Literal

from cu_core.approvals.kinds import KINDS, OTHER
from cu_core.approvals.sites import stored_site, stored_site_fault, wildcard_covers, wildcard_matches
from cu_core.contract.approval import Decision, Target, subject_of
from cu_core.system.versioned_json import Versioned

Ruling = Literal["allow", "denied", "unasked", "ask"]
"""`unasked` means that the `safe` policy, or a lasting denial, refuses the target without asking anyone."""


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

    def forbids(self, target: Target) -> bool:
        """Whether the target is denied: by its own id, or by a wildcard to which it is no allowed exception."""
        return any(_same(known, target) for known in self.denied) or (
            any(
                known.kind == target.kind == "site" and wildcard_matches(known.id, target.id)
                for known in self.denied
            )
            and not any(_same(known, target) for known in self.allowed)
        )


def as_meant(stored: Target) -> Target:
    """A stored target as cu would have written it. The file keeps a person's own spelling."""
    return Target("site", stored_site(stored.id)) if stored.kind == "site" else stored


def fault_of(stored: Target) -> str | None:
    """Why a stored target matches nothing, if it does not."""
    if stored.kind not in (*KINDS, "other"):
        return f"its kind is {stored.kind!r}. Write site or app."
    return stored_site_fault(stored.id) if stored.kind == "site" else None


def rule(target: Target, policy: str, lasting: Grants, conversation: Grants) -> Ruling:
    if any(_same(known, target) for known in conversation.denied):
        return "denied"
    if lasting.forbids(target):
        return "unasked"
    if any(_same(known, target) for known in conversation.allowed) or lasting.allows(target):
        return "allow"
    if policy == "auto" and KINDS.get(target.kind, OTHER).automatic:
        return "allow"
    return "unasked" if policy == "safe" else "ask"


def _same(known: Target, target: Target) -> bool:
    if known.kind != target.kind:
        return False
    # Bundle ids and Windows paths ignore case; other paths do not.
    caseless = known.kind == "app" and not known.id.startswith("/")
    return target in (known, as_meant(known)) or (caseless and known.id.casefold() == target.id.casefold())


def _covers(granted: Target, target: Target) -> bool:
    return _same(granted, target) or (
        granted.kind == target.kind == "site" and wildcard_covers(granted.id, target.id)
    )


def _concerns(known: Target, target: Target) -> bool:
    return _same(known, target) or _same(subject_of(known), target)
