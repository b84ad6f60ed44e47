"""Finds the files of the user's that a harness would stop reading because of a file that holds only cu's edits."""

import os
from pathlib import Path

from msgspec import Struct

from cu_core.contract.edits import SetupContext
from cu_core.setup import blocks
from cu_core.setup.lookup_orders import lookup_orders


class Shadow(Struct, frozen=True):
    """`reader` takes `path` in place of `hidden`."""

    path: Path
    hidden: Path
    reader: str


def shadow_of(path: Path, context: SetupContext) -> Shadow | None:
    """What cu's edits in `path` would keep a harness from reading. None if the file has content of the user's."""
    for reader, files in lookup_orders(path, context):
        if path in files and not _has_users_content(path):
            in_use = next(filter(_has_users_content, files), None)
            if in_use and files.index(in_use) > files.index(path):
                return Shadow(path, in_use, reader)
    return None


def is_only_our_passage(path: Path) -> bool:
    content = _content(path)
    return bool(content.strip()) and blocks.is_blank_but_for_ours(content)


def _has_users_content(path: Path) -> bool:
    # Imported late: every relay loads this module, through the adapters.
    from cu_core.setup.changes import digest_of, names_on_record
    from cu_core.setup.record import record_store

    if blocks.is_blank_but_for_ours(content := _content(path)):
        return False
    record = record_store().read()
    managed = [record.files[name] for name in names_on_record(record, path)]
    return not any(each.original is None and each.digest == digest_of(content) for each in managed)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes() if os.path.isfile(path) else b""
    except OSError:
        return b"unreadable, so not known to be empty"
