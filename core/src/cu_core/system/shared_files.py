"""Files that several cu processes share: atomic writes, locks and cheap re-reads."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from cu_core.errors import Blocked, FileProblem
from cu_core.system import paths

T = TypeVar("T")
LOCK_WAIT_SECONDS = 30
IN_USE_SECONDS = 3 if sys.platform == "win32" else 0

if sys.platform == "win32":
    import _winapi
    import msvcrt

    def _open_shared(path: Path, access: int, creation: int) -> int:
        share_all = 0x7
        handle = _winapi.CreateFile(str(path), access, share_all, 0, creation, 0, 0)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def _once_free(use: Callable[[], T]) -> T:
    """Windows refuses to replace a file that is being read, and to open one that is being replaced."""
    deadline = time.monotonic() + IN_USE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return use()
        time.sleep(0.002)
    return use()


def open_to_append(path: Path) -> int:
    """A descriptor whose every write lands whole at the end, and which lets the file be renamed meanwhile."""
    if sys.platform == "win32":
        # The C library's O_APPEND seeks and then writes, so two processes can write over each other.
        append_and_read_attributes, open_always = 0x4 | 0x80 | _winapi.SYNCHRONIZE, 4
        return _open_shared(path, append_and_read_attributes, open_always)
    else:
        return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def open_to_follow(path: Path) -> int:
    """A descriptor for reading, which lets the file be renamed meanwhile."""
    if sys.platform == "win32":
        return _open_shared(path, _winapi.GENERIC_READ, _winapi.OPEN_EXISTING)
    else:
        return os.open(path, os.O_RDONLY)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file whole or not at all. A symlink and an existing mode stay; a new file is private."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        _once_free(lambda: temporary.replace(target))
    except OSError as error:
        raise FileProblem(path, f"cannot write {path}: {error.strerror}") from error
    finally:
        if temporary.exists():
            temporary.unlink()


@contextmanager
def locked(
    name: str, seconds: float = LOCK_WAIT_SECONDS, unless: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Hold the lock `name`, which all cu processes share. Raises `Blocked` if it is not free within `seconds`,
    or once `unless` holds.

    The system frees the lock if its holder dies. Waiting blocks, so a process that serves others must call this in a
    thread.
    """
    import filelock

    lock = filelock.FileLock(paths.run_dir() / f"{name}.lock", thread_local=False)
    try:
        lock.acquire(timeout=seconds, poll_interval=0.005, cancel_check=unless)
    except filelock.Timeout:
        raise Blocked(f"another cu process has held {lock.lock_file} for {seconds:g} s") from None
    try:
        yield
    finally:
        lock.release()


class WatchedFile(Generic[T]):
    """A file's parsed content, parsed again only once the file has changed. A missing file is empty."""

    def __init__(self, path: Path, parse: Callable[[bytes], T]) -> None:
        self.path = path
        self._parse = parse
        self._seen: tuple[object, T] | None = None

    def read(self) -> T:
        try:
            try:
                status = os.stat(self.path)
                stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
            except FileNotFoundError:
                stamp = None
            if self._seen is None or self._seen[0] != stamp:
                self._seen = (stamp, self._parse(_once_free(self.path.read_bytes) if stamp else b""))
        except OSError as error:
            raise FileProblem(self.path, f"cannot read {self.path}: {error.strerror}") from error
        return self._seen[1]
