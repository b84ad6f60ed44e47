"""Lists and changes what is always allowed, in cu's store and in those that runtimes keep themselves."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product

from msgspec import Struct

from cu_core.approvals.grants import as_meant, fault_of
from cu_core.approvals.kinds import KINDS
from cu_core.approvals.presence import require_presence
from cu_core.approvals.sites import is_whole_wildcard, parse_site, wildcard_covers
from cu_core.approvals.stores import drop_from_conversations, lasting_store
from cu_core.contract.approval import Target, as_name
from cu_core.contract.runtime_grants import RuntimeGrants
from cu_core.errors import CuError


class Granted(Struct):
    """A target that is always allowed, and where that is stored."""

    target: Target
    stores: list[str]
    """`cu`, and the name of each runtime that remembers it too."""


class LastingGrants:
    """What is always allowed, across cu's own store and the runtimes' stores."""

    def __init__(self, runtime_stores: Sequence[RuntimeGrants]) -> None:
        self._own = lasting_store()
        self._others = runtime_stores

    def list(self, kind: str) -> list[Granted]:
        """The always-allowed targets of one kind, sorted by id."""
        own = [
            as_meant(each) for each in self._own.read().allowed if each.kind == kind and not fault_of(each)
        ]
        held = {"cu": list(dict.fromkeys(own)), **{store.name: store.allowed(kind) for store in self._others}}
        found: dict[Target, Granted] = {}
        for name, targets in held.items():
            for target in targets:
                if target.kind == kind:
                    found.setdefault(target, Granted(target, [])).stores.append(name)
        return sorted(found.values(), key=lambda granted: granted.target.id.casefold())

    def denied(self, kind: str) -> Sequence[Target]:
        """The targets of one kind that the user has listed as denied in cu's own store."""
        return [
            as_meant(each) for each in self._own.read().denied if each.kind == kind and not _is_void(each)
        ]

    def void(self, kind: str) -> Mapping[Target, str]:
        """The entries in cu's own store that have no effect, each with the reason. Those of no known kind count too."""
        grants = self._own.read()
        entries = [*grants.allowed, *filter(_is_void, grants.denied)]
        return {
            each: fault
            for each in entries
            if (each.kind == kind or each.kind not in KINDS) and (fault := fault_of(each))
        }

    def readable_targets(self, kind: str | None = None) -> Iterator[Target]:
        """The always-allowed targets. A runtime's damaged store is skipped, so that the others can still be changed."""
        yield from self._own.read().allowed
        for store in self._others:
            with suppress(CuError):
                yield from store.allowed(kind)

    def allow(self, target: Target, *, unattended: bool = False) -> str:
        """Always allow the target, after checking that the user is there. Returns a message for the user.

        Only cu's own store is written, since a runtime's questions are answered from it.
        """
        if target.kind == "app":
            from cu_core.approvals.protected import refuse_if_protected

            refuse_if_protected(target.id)
        elif target.kind == "site":
            target = Target("site", parse_site(target.id))
        require_presence(f"always allow agents to use {target.id}", unattended=unattended)
        with self._own.editing() as grants:
            grants.record(target, "always")
        drop_from_conversations(target, allowed=False)
        return f"Always allowed: {as_name(target.id)}"

    def revoke(self, targets: Sequence[Target], *, unattended: bool = False) -> str:
        """Stop allowing the targets, which are all that one typed name can mean. Returns a message for the user."""
        shown = as_name(targets[0].id)
        if (
            targets[0].kind == "app" and sys.platform == "darwin"
        ):  # That store is shared with the ChatGPT app.
            require_presence(f"stop allowing agents to use {shown}", unattended=unattended)
        revoked = self._revoke_everywhere(targets)
        for wider in self._own.read().allowed:
            if any(wildcard_covers(wider.id, target.id) for target in targets):
                raise CuError(f"{shown} is still allowed by {wider.id}. Revoke that one.")
        if not revoked:
            raise CuError(f"{shown} was not allowed")
        return f"Revoked: {as_name(', '.join(revoked))}"

    def _revoke_everywhere(self, targets: Sequence[Target]) -> Sequence[str]:
        """Revoke in every store and live conversation. Returns the ids that had been allowed."""
        steps: Sequence[Callable[[Target], object]] = [
            self._revoke_own,
            lambda target: drop_from_conversations(target, denied=False),
            *(store.revoke for store in self._others),
        ]
        revoked, failures = [], []
        for target, step in product(targets, steps):
            try:
                if step(target):
                    revoked.append(target.id)
            except CuError as error:  # One damaged store must not keep the grant alive in the others.
                failures.append(str(error))
        if failures:
            raise CuError(" ".join(dict.fromkeys(failures)))
        return list(dict.fromkeys(revoked))

    def _revoke_own(self, target: Target) -> bool:
        with self._own.editing() as grants:
            return grants.drop(target, denied=False)


def _is_void(denial: Target) -> bool:
    """A denial may be as wide as the user likes."""
    is_wildcard = denial.kind == "site" and is_whole_wildcard(denial.id)
    return not is_wildcard and fault_of(denial) is not None
