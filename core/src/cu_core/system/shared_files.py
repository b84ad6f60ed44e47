"""Files that several cu processes share: atomic writes, locks and cheap re-reads."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from cu_core.errors import Blocked, FileProblem
from cu_core.system import paths

T = TypeVar("T")
LOCK_WAIT_SECONDS = 30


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
        temporary.replace(target)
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
                self._seen = (stamp, self._parse(self.path.read_bytes() if stamp else b""))
        except OSError as error:
            raise FileProblem(self.path, f"cannot read {self.path}: {error.strerror}") from error
        return self._seen[1]
