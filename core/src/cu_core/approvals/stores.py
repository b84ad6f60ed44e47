"""Where answers are kept. Relays read these files at each operation, so a change reaches them at once."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cu_core.approvals.grants import Grants
from cu_core.contract.approval import Decision, Target
from cu_core.errors import FileProblem
from cu_core.system import paths
from cu_core.system.processes import ProcessId
from cu_core.system.versioned_json import VersionedFile


class ConversationGrants(Grants):
    """One conversation's answers, as they are stored."""

    session: str = ""
    owner: ProcessId | None = None
    """The process that holds the conversation. The answers last until it ends, even if relays come and go."""


def lasting_store() -> VersionedFile[Grants]:
    return VersionedFile(paths.config_dir() / "grants.json", Grants)


def _folder() -> Path:
    return paths.state_dir() / "run" / "conversations"


def _file_name(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode()).hexdigest()[:32]


class ConversationStore:
    """One conversation's answers, shared by the relays of its subagents."""

    def __init__(self, session: str, owner_pid: int) -> None:
        self.session = session
        self._owner_pid = owner_pid
        self._name = _file_name(session)
        self._stored = VersionedFile(_folder() / f"{self._name}.json", ConversationGrants)
        _is_live(self._stored)

    def read(self) -> Grants:
        return self._stored.read()

    def record(self, target: Target, decision: Decision) -> None:
        paths.private_dir("run", "conversations")
        list(live_conversations())  # Listing them deletes the files of harnesses that were killed.
        with self._stored.editing() as grants:
            grants.session, grants.owner = self.session, grants.owner or ProcessId.of(self._owner_pid)
            grants.record(target, decision)

    def question_lock(self, target: Target) -> Path:
        name = _file_name(f"{target.kind} {target.id}")
        return paths.private_dir("run", "conversations") / f"{self._name}.{name}.lock"

    def discard(self) -> None:
        with suppress(OSError):
            for path in _folder().glob(f"{self._name}.*"):
                os.unlink(path)


def live_conversations() -> Iterator[VersionedFile[ConversationGrants]]:
    stores = (VersionedFile(path, ConversationGrants) for path in sorted(_folder().glob("*.json")))
    return filter(_is_live, stores)


def drop_from_conversations(target: Target, *, allowed: bool = True, denied: bool = True) -> int:
    """Drop the answers about a target from every live conversation. Returns how many had one."""
    changed = 0
    for stored in live_conversations():
        with stored.editing() as grants:
            changed += grants.drop(target, allowed=allowed, denied=denied)
    return changed


def _is_live(stored: VersionedFile[ConversationGrants]) -> bool:
    """Whether the conversation's owner is still running. If it is not, the file is deleted."""
    with suppress(FileProblem):  # Its own relay reports the damage.
        grants = stored.read()
        if grants.owner and grants.owner.is_alive():
            return True
        if grants.session:  # Not if the file was missing: another relay may have just written it.
            stored.path.unlink(missing_ok=True)
    return False
