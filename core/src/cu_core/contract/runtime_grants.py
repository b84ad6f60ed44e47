"""What a runtime implements if it stores approvals of its own."""

from typing import Protocol

from cu_core.contract.approval import Target


class RuntimeGrants(Protocol):
    """The answers that a runtime stores itself, and so stops asking the relay about. cu lists and revokes them here."""

    name: str

    def allowed(self, kind: str | None = None) -> list[Target]:
        """The targets that it always allows. With `kind`, it must not read its stores for other kinds."""

    def revoke(self, target: Target) -> bool:
        """Stop allowing the target, in live conversations too. Returns False if it was not allowed."""

    def forget(self, target: Target) -> None:
        """Drop the answers that it keeps for single conversations."""
