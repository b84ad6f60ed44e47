"""The answers that the runtime remembers itself. It asks nobody about those, so cu must be able to take them back."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

import msgspec
from msgspec import Struct

from cu_core import CuError, Target, Versioned, VersionedFile, locked, private_dir, warn, write_atomically
from cu_core.runtimes.codex import locations

WRITE_ATTEMPTS = 8
READ_SECONDS = 20
_FOLDERS = {"app": "computer-use", "site": "browser"}
_TABLES = {"app": "apps", "site": "origins"}


class Withheld(CuError):
    """The system keeps a store from cu, as macOS does until the user allows "data from other apps"."""


class Revocations(Versioned):
    """Counts revoked sites. A running runtime keeps site answers in memory, so its relay restarts it when this changes."""

    count: int = 0


def revocations() -> VersionedFile[Revocations]:
    return VersionedFile(locations.own_dir() / "revocations.json", Revocations)


class _Answers(Struct, frozen=True):
    """One list of ids, inside a file that belongs to the app."""

    path: Path
    keys: tuple[str, ...]

    def read(self) -> list[str]:
        return [str(each) for each in self._list_in(self._parse(self._raw()))]

    def drop(self, matches: Callable[[str], bool]) -> bool:
        """Remove the matching ids. The app takes no lock, so the file is read again just before and after each write."""
        changed = False
        for _ in range(WRITE_ATTEMPTS):
            raw = self._raw()
            if not any(map(matches, self._list_in(self._parse(raw)))):
                return changed
            with locked("codex-stores"):
                edited = self._without(raw, matches)
                if self._raw() == raw:
                    write_atomically(self.path, edited)
                    changed = True
        raise CuError(f"{self.path} keeps changing. Try again.")

    def _without(self, raw: bytes, matches: Callable[[str], bool]) -> bytes:
        import tomlkit

        is_json = self.path.suffix == ".json"
        document = self._parse(raw) if is_json else tomlkit.parse(raw.decode("utf-8-sig"))
        listed = self._list_in(document)
        for position in reversed(range(len(listed))):
            if matches(listed[position]):
                del listed[position]
        return (
            msgspec.json.format(msgspec.json.encode(document))
            if is_json
            else tomlkit.dumps(document).encode()
        )

    def _raw(self) -> bytes:
        """The file's bytes. A thread reads them, because that blocks for as long as macOS's privacy prompt is up."""
        content: Future[bytes] = Future()

        def read() -> None:
            try:
                content.set_result(self.path.read_bytes())
            except OSError as error:
                content.set_exception(error)

        Thread(target=read, daemon=True).start()
        try:
            return content.result(READ_SECONDS)
        except FileNotFoundError:
            return b""
        except TimeoutError:
            raise Withheld(f"reading {self.path} took over {READ_SECONDS} s.") from None
        except OSError as error:
            failure = Withheld if isinstance(error, PermissionError) else CuError
            raise failure(f"cannot read {self.path}: {error.strerror}.") from None

    def _parse(self, raw: bytes) -> Any:
        if not raw:
            return {}
        import tomllib

        try:
            text = raw.decode("utf-8-sig")
            return msgspec.json.decode(text) if self.path.suffix == ".json" else tomllib.loads(text)
        except ValueError as error:
            raise self._damaged(error) from None

    def _list_in(self, document: Any) -> list[str]:
        for key in self.keys:
            if not isinstance(document, dict):
                raise self._damaged(f"no table holds {key}")
            if (document := document.get(key)) is None:
                return []
        if not (isinstance(document, list) and all(isinstance(each, str) for each in document)):
            raise self._damaged(f"{self.keys[-1]} is not a list of text")
        return document

    def _damaged(self, why: object) -> CuError:
        return CuError(f"{self.path} is damaged ({why}), so cu has left it alone. Repair it or move it away.")


def _lasting(kind: str) -> Iterator[_Answers]:
    yield _Answers(locations.codex_home() / _FOLDERS[kind] / "config.toml", (_TABLES[kind], "allowed"))
    if kind == "app":
        yield _Answers(locations.app_approvals(), ("approvedBundleIdentifiers",))


def _of_sessions(kind: str, *lists: str, session: str = "*") -> Iterator[_Answers]:
    for path in sorted((locations.codex_home() / _FOLDERS[kind] / "sessions").glob(f"{session}.toml")):
        yield from (_Answers(path, (_TABLES[kind], name)) for name in lists)


def always_allowed(kind: str) -> list[str]:
    return [each for answers in _lasting(kind) for each in answers.read()]


def forget_session_sites(session: str) -> None:
    """Drop the sites that the runtime allowed for a session, so that it asks the relay again.

    A resumed conversation has its old id, and would otherwise get its old answers back.
    """
    for answers in _of_sessions("site", "allowed", session=session):
        answers.drop(lambda origin: True)


class CodexGrants:
    """The `RuntimeGrants` for the ChatGPT app's own stores of apps and sites."""

    name = "codex"

    def allowed(self, kind: str | None = None) -> list[Target]:
        found = []
        for wanted in (each for each in _FOLDERS if kind in (None, each)):
            try:
                found += [Target(wanted, each) for each in dict.fromkeys(always_allowed(wanted))]
            except Withheld as error:  # The user may not use this runtime at all.
                warn(f"what the ChatGPT app always allows is left out: {error}")
        return found

    def revoke(self, target: Target) -> bool:
        if target.kind not in _FOLDERS:
            return False
        return _drop(target, [*_lasting(target.kind), *_of_sessions(target.kind, "allowed")])

    def forget(self, target: Target) -> None:
        if target.kind in _FOLDERS:
            _drop(target, list(_of_sessions(target.kind, "allowed", "denied")))


def _drop(target: Target, lists: list[_Answers]) -> bool:
    from cu_core import wildcard_covers

    def matches(stored: str) -> bool:
        plain = stored.casefold().rstrip("/")
        return plain == target.id.casefold().rstrip("/") or wildcard_covers(target.id, plain)

    changed, failures = False, []
    for answers in lists:
        try:
            changed |= answers.drop(matches)
        except CuError as error:
            failures.append(str(error))
    if changed and target.kind == "site":
        private_dir("codex")
        with revocations().editing() as revoked:
            revoked.count += 1
    if failures:
        raise CuError(" ".join(dict.fromkeys(failures)))
    return changed
