"""The file check. Until a file is approved, what the disk says of its path reaches only the person who is asked."""

import os
import stat

import anyio.to_thread

from cu_core.approvals.private_files import forbidden_by_hard_link, forbidden_by_name, forbidden_on_disk
from cu_core.browser.chromium.locate import user_data_dirs
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import upload_target
from cu_core.errors import BadInput, CuError, Refused


def check_spelling(paths: list[str]) -> None:
    """Raise for what is wrong with the paths as they are written."""
    for path in paths:
        if "\0" in path or not os.path.isabs(path):
            raise BadInput(f"{path!r} is not an absolute path")
        _refuse(forbidden_by_name(path))


async def approved_files(access: TabAccess, origin: str, paths: list[str]) -> list[str]:
    """The real paths, once all are approved. The person is asked about what will be sent, not about a link to it."""
    files = [_real_path(path) for path in paths]
    for file in files:
        named = os.fsencode(file).decode(
            errors="backslashreplace"
        )  # A link may lead to a name that is not UTF-8.
        await access.approvals.require(upload_target(origin, named), f"upload to {origin}", access.tab.id)
    for path, file in zip(paths, files, strict=True):
        await anyio.to_thread.run_sync(_check_file, path, file, abandon_on_cancel=True)
    return files


def _real_path(path: str) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return path  # `_check_file` meets the same error, when it may be told.


def _check_file(path: str, approved: str) -> None:
    if _real_path(path) != approved:
        raise Refused("cannot upload that path: it no longer leads to the file that was approved")
    _refuse(forbidden_on_disk(approved))
    try:
        is_file = stat.S_ISREG(os.stat(os.path.realpath(path, strict=True)).st_mode)
        if not (is_file and os.access(approved, os.R_OK)):
            raise CuError(f"cannot upload {path!r}: it is not a file that can be read")
        _refuse(forbidden_by_hard_link(approved, user_data_dirs()))
    except (OSError, ValueError) as error:
        raise CuError(f"cannot upload {path!r}: {getattr(error, 'strerror', error)}") from None


def _refuse(part_of: str | None) -> None:
    """A refusal is shown outside the untrusted markers, so it quotes no path: that may have come from a page."""
    if part_of:
        raise Refused(
            f"cannot upload that path: it is part of {part_of}, which cu never uploads. Do not reach it another way."
        )
