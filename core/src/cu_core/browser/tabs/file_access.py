"""The file check. Until a file is approved, what the disk says of its path reaches only the person who is asked."""

import os
import stat

import anyio.to_thread

from cu_core.approvals.private_files import (
    forbidden_by_hard_link,
    forbidden_by_name,
    forbidden_on_disk,
    holds_credentials,
)
from cu_core.browser.chromium.confinement import copy_within_reach
from cu_core.browser.chromium.locate import user_data_dirs
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import upload_target
from cu_core.errors import BadInput, CuError, Refused

MAX_FOLDER_ENTRIES = 2000


def check_spelling(paths: list[str]) -> None:
    """Raise for what is wrong with the paths as they are written."""
    for path in paths:
        if "\0" in path or not os.path.isabs(path):
            raise BadInput(f"{path!r} is not an absolute path")
        _refuse(forbidden_by_name(path))


async def approved_files(access: TabAccess, origin: str, paths: list[str]) -> list[str]:
    """The paths for the browser, once all are approved. The person is asked about what is sent, not about a link to it."""
    files = [_real_path(path) for path in paths]
    for file in files:
        await _require(access, origin, file)
    for path, file in zip(paths, files, strict=True):
        await anyio.to_thread.run_sync(_check_file, path, file, abandon_on_cancel=True)
    return [await _within_reach(access, file) for file in files]


async def approved_folder(access: TabAccess, origin: str, path: str) -> str:
    """The same for a folder. Its approval covers the ordinary files in it: a key is asked about by itself, and one
    file that is never uploaded refuses it all.
    """
    folder = _real_path(path)
    await _require(access, origin, os.path.join(folder, ""))

    def needing_approval() -> set[str]:
        if _real_path(path) != folder:
            raise Refused("cannot upload that path: it no longer leads to the folder that was approved")
        files = _files_in(folder)
        for file in files:
            _check_file(file, file)
        return set(filter(holds_credentials, files))

    approved: set[str] = set()
    # The folder is looked at again after any question, since it may have changed meanwhile.
    while new := await anyio.to_thread.run_sync(needing_approval, abandon_on_cancel=True) - approved:
        for file in sorted(new):
            await _require(access, origin, file)
        approved |= new
    return await _within_reach(access, folder)


async def _require(access: TabAccess, origin: str, path: str) -> None:
    named = os.fsencode(path).decode(
        errors="backslashreplace"
    )  # A link may lead to a name that is not UTF-8.
    await access.approvals.require(upload_target(origin, named), f"upload to {origin}", access.tab.id)


async def _within_reach(access: TabAccess, path: str) -> str:
    if confined := access.browser.identity.confined_folder:
        try:
            return await anyio.to_thread.run_sync(copy_within_reach, confined, path, abandon_on_cancel=True)
        except OSError as error:
            raise CuError(f"cannot copy {path!r} to where the browser can read it: {error}") from None
    return path


def _files_in(folder: str) -> list[str]:
    def fail(error: OSError) -> None:
        raise CuError(f"cannot upload {error.filename!r} as a folder: {error.strerror}")

    files: list[str] = []
    entries = 0
    for place, folders, names in os.walk(folder, onerror=fail):
        if link := next(
            (each for each in (*folders, *names) if os.path.islink(os.path.join(place, each))), None
        ):
            # Chrome leaves some out without a word, and others could lead anywhere.
            raise CuError(
                f"cannot upload {folder!r}: {os.path.join(place, link)!r} is a link. Upload a copy without links."
            )
        files += (os.path.join(place, name) for name in names)
        if (entries := entries + len(folders) + len(names)) > MAX_FOLDER_ENTRIES:
            raise CuError(
                f"cannot upload {folder!r}: it holds over {MAX_FOLDER_ENTRIES} entries, which is the limit"
            )
    if not files:
        raise CuError(f"cannot upload {folder!r}: it holds no files")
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
