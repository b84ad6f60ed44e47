"""What a runtime implements if it stores approvals of its own."""

from typing import Protocol

from cu_core.contract.approval import Target


class RuntimeGrants(Protocol):
    """Answers that a runtime remembers itself, and so stops asking the relay about."""

    name: str

    def allowed(self, kind: str | None = None) -> list[Target]:
        """What it allows for good. With `kind`, the stores of other kinds are not touched."""

    def revoke(self, target: Target) -> bool:
        """Also from live conversations. False if it was not allowed."""

    def forget(self, target: Target) -> None:
        """Drop the answers that it keeps for single conversations."""
