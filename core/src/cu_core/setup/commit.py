"""Writes all of one installation's files and its record, or none of them."""

import contextlib
import shutil
import time
from pathlib import Path

from cu_core.errors import FileProblem
from cu_core.setup.changes import Change, names_on_record, work_out
from cu_core.setup.record import Installation, Record, record_store
from cu_core.system import paths
from cu_core.system.shared_files import locked, write_atomically


def install(new: Installation) -> list[Path]:
    """Write an installation's files. Returns the backups of any that the user had edited."""
    with locked("setup"):
        record = record_store().read()
        return _commit(record, replaced_by(record, new), new)


def uninstall(old: Installation) -> list[Path]:
    with locked("setup"):
        record = record_store().read()
        return _commit(record, replaced_by(record, old), None)


def replaced_by(record: Record, new: Installation) -> Installation | None:
    return next((each for each in record.installations if new.is_in_place_of(each)), None)


def _commit(record: Record, old: Installation | None, new: Installation | None) -> list[Path]:
    # Worked out afresh, since a running harness may have rewritten its files during the preview.
    changes = work_out(record, old, new)
    updated = _updated(record, old, new, changes)
    copies = [_keep_copy(change) for change in changes if change.displaces_edits]
    done: list[Change] = []
    # Whatever a crash leaves of ours must be on record: so the record grows first, and shrinks last.
    if new and updated != record:
        _save(updated)
    try:
        for change in changes:
            if change.before != change.after:
                _write(change.path, change.after)
                done.append(change)
    except BaseException:
        for change in reversed(done):
            _write(change.path, change.before)
        _remove_empty([folder for folder in updated.folders if folder not in record.folders])
        _save(record)
        raise
    if old and old != new:
        updated.folders = _remove_empty(updated.folders)
        _save(updated)
    return copies


def _updated(
    record: Record, old: Installation | None, new: Installation | None, changes: list[Change]
) -> Record:
    listed = [new if each == old else each for each in record.installations] + ([] if old else [new])
    files = record.files | {
        name: change.managed
        for change in changes
        for name in [str(change.path), *names_on_record(record, change.path)]
    }
    missing = [
        str(folder)
        for change in changes
        if change.after
        for folder in change.path.parents
        if not folder.exists()
    ]
    return Record(
        installations=[each for each in listed if each],
        files={path: managed for path, managed in files.items() if managed},
        folders=sorted({*record.folders, *missing}),
    )


def _save(record: Record) -> None:
    paths.private_dir("setup")
    if not record.installations:
        record_store().path.unlink(missing_ok=True)
        return
    with record_store().editing() as stored:
        stored.version = Record().version
        stored.installations, stored.files, stored.folders = (
            record.installations,
            record.files,
            record.folders,
        )


def _write(path: Path, content: bytes | None) -> None:
    if content is not None:
        write_atomically(path, content)
        return
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise FileProblem(path, f"cannot delete {path}: {error.strerror}") from None


def _keep_copy(change: Change) -> Path:
    copy = paths.private_dir("setup", "backups") / f"{time.time_ns()}-{change.path.name}"
    write_atomically(copy, change.before or b"")
    return copy


def _remove_empty(folders: list[str]) -> list[str]:
    """Remove the folders that are empty, and return the rest."""
    for folder in map(Path, sorted(folders, reverse=True)):
        with contextlib.suppress(OSError):
            if [entry.name for entry in folder.iterdir()] == ["__pycache__"]:
                shutil.rmtree(folder / "__pycache__")  # A harness has imported our plugin.
            folder.rmdir()
    return [folder for folder in folders if Path(folder).exists()]
