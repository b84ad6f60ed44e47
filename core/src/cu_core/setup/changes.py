"""Works out what setting up, setting up again, or uninstalling does to each file. It writes nothing."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from cu_core.contract.edits import (
    FileEdit,
    RemoveFromList,
    SetEntry,
    SetValue,
    TextBlock,
    ValueEdit,
    WriteFile,
)
from cu_core.errors import FileProblem
from cu_core.setup import blocks, formats, values
from cu_core.setup.record import Installation, ManagedFile, Record


class Change(Struct, frozen=True):
    """What will happen to one file. A content of None means that the file does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    lines: list[str]
    """A diff of our own values. The rest of a config may hold API keys."""
    managed: ManagedFile | None
    """What to record; None once nothing of ours is in the file."""
    displaces_edits: bool = False
    """Whether the user had changed a file or an entry of ours that is now replaced or removed."""
    skipped: str | None = None
    """Why an optional edit is left out."""

    @property
    def cautions(self) -> list[str]:
        """The lines that are sentences for the user, and not part of the diff."""
        kept = ["It was edited since setup. A copy will be kept."] if self.displaces_edits else []
        return [line for line in self.lines if not line.startswith(("+ ", "- "))] + kept


def work_out(record: Record, old: Installation | None, new: Installation | None) -> list[Change]:
    """The changes that replace `old` with `new`: one for each file of either, even if it stays the same."""
    held = [edit for each in record.installations for edit in each.edits]
    shared = [edit for each in record.installations if each != old for edit in each.edits]
    dropped, added = old.edits if old else [], new.edits if new else []
    # Dotfiles often link one file under several names, such as AGENTS.md and GEMINI.md.
    files = {os.path.realpath(edit.path): edit.path for edit in [*added, *dropped]}
    return [
        _change_unless_optional(
            path,
            next((record.files[name] for name in names_on_record(record, path)), None),
            *(
                [edit for edit in edits if os.path.realpath(edit.path) == real]
                for edits in (held, dropped, shared, added)
            ),
        )
        for real, path in files.items()
    ]


def names_on_record(record: Record, path: Path) -> list[str]:
    """The recorded paths that lead to this file, `path` itself first."""
    names = [name for name in record.files if os.path.realpath(name) == os.path.realpath(path)]
    return sorted(names, key=lambda name: name != str(path))


def describe(changes: Sequence[Change]) -> list[str]:
    lines = []
    for change in changes:
        if change.before != change.after:
            verb = "create" if change.before is None else "delete" if change.after is None else "change"
            diff = [line for line in change.lines if line not in change.cautions]
            lines += [f"{verb} {change.path}", *(f"  {line}" for line in [*change.cautions, *diff])]
    return lines


def by_hand(edits: Sequence[FileEdit]) -> str:
    """What to paste, for a user whose files cu may not write."""
    passages = []
    for path in dict.fromkeys(edit.path for edit in edits):
        mine = [edit for edit in edits if edit.path == path]
        data = values.empty_for(_of_values(mine)[0]) if _of_values(mine) else None
        for edit in mine:
            if isinstance(edit, WriteFile):
                passages.append(f"Save as {path}:\n{edit.content.rstrip()}")
            elif isinstance(edit, TextBlock):
                passages.append(f"Add to {path}:\n{blocks.marked(edit.text).rstrip()}")
            elif isinstance(edit, RemoveFromList):
                passages.append(f"In {path}, {'.'.join(edit.keys)} must not list {edit.item}.")
            else:
                values.apply(data, edit)
        if data:
            passages.append(
                f"Merge into {path}:\n{formats.syntax(_of_values(mine)[0].format).render(data).rstrip()}"
            )
    return "\n\n".join(passages)


def _change_unless_optional(
    path: Path,
    managed: ManagedFile | None,
    held: list[FileEdit],
    dropped: list[FileEdit],
    shared: list[FileEdit],
    added: list[FileEdit],
) -> Change:
    """A file of instructions that cannot be edited is skipped, unless that would leave our text in it for good."""
    is_optional = all(
        isinstance(edit, TextBlock) or (isinstance(edit, WriteFile) and edit.optional)
        for edit in added or dropped
    )
    if not (is_optional and (added or managed is None)):
        return _change(path, managed, held, dropped, shared, added)
    try:
        change = _change(path, managed, held, dropped, shared, added)
        folder = next(filter(os.path.exists, Path(os.path.realpath(path)).parents))
        if change.before != change.after and not os.access(folder, os.W_OK):
            raise FileProblem(path, f"{folder} is read-only, so {path.name} was left alone")
    except FileProblem as error:
        return Change(path, None, None, [], managed, skipped=str(error))
    return change


def _change(
    path: Path,
    managed: ManagedFile | None,
    held: list[FileEdit],
    dropped: list[FileEdit],
    shared: list[FileEdit],
    added: list[FileEdit],
) -> Change:
    """`held` is all that the file has of ours, and `shared` is the part that other installations need."""
    before = _read(path)
    is_edited = managed is not None and digest_of(before) != managed.digest
    original = managed.original if managed else before
    after, lines = _edit(path, before, original, dropped, shared, added)
    if is_edited:
        original = _edit(path, before, original, held, [], [])[0]
    if not (shared or added):
        after = original
    if after is None and before is not None and path.is_symlink():
        after = b""  # The user has since moved it among their dotfiles.
    if before not in (None, after) and not (path.stat().st_mode & 0o200 and os.access(path, os.W_OK)):
        raise FileProblem(path, f"{path} is read-only, so it was left alone")
    if managed is None and before and any(isinstance(edit, WriteFile) for edit in added):
        lines = ["The whole file is replaced. Uninstalling puts it back."]
    is_whole = any(isinstance(edit, WriteFile) for edit in held)
    recorded = ManagedFile(original, digest_of(after)) if shared or added else None
    displaces_edits = before not in (None, after) and (
        is_edited if is_whole else _loses_additions(path, before or b"", after or b"", _of_values(dropped))
    )
    return Change(path, before, after, lines, recorded, displaces_edits)


def _loses_additions(path: Path, before: bytes, after: bytes, dropped: list[ValueEdit]) -> bool:
    """Whether an entry of ours goes that the user had changed. They may have kept a key only there."""
    if not dropped:
        return False
    ours = values.empty_for(dropped[0])
    for edit in dropped:
        values.apply(ours, edit)
    old, new = (formats.load(path, content, dropped[0].format, type(ours)) for content in (before, after))
    return any(
        isinstance(entry := values.entry_of(old, edit), dict)
        and not isinstance(values.entry_of(new, edit), dict)
        and not values.same(entry, values.entry_of(ours, edit))
        for edit in dropped
    )


def _edit(
    path: Path,
    content: bytes | None,
    original: bytes | None,
    dropped: list[FileEdit],
    shared: list[FileEdit],
    added: list[FileEdit],
) -> tuple[bytes | None, list[str]]:
    staying, edit = [*shared, *added], (added or dropped)[-1]
    if isinstance(edit, WriteFile):
        return edit.content.encode() if added else content if shared else original, []
    if not added and (content is None or (shared and isinstance(edit, TextBlock))):
        return content, []
    if isinstance(edit, TextBlock):
        passage = edit.text if added else None
        after = formats.edit_text(path, content or b"", lambda text: blocks.replace(path, text, passage))
        lines = [f"{'+' if added else '-'} {line}" for line in edit.text.strip().splitlines()]
    else:
        shape = type(values.empty_for(edit))
        data = values.unshared(formats.load(path, content or b"", edit.format, shape))
        was = formats.load(path, original or b"", edit.format, shape)
        lines = [
            line
            for each in _of_values(dropped)
            for line in values.retract(data, each, was, _of_values(staying))
        ]
        for each in _of_values(added):
            lines += _displaced_server(data, each, is_first=not dropped) + values.apply(data, each)
        after, lines = formats.rewrite(path, content or b"", edit.format, data), values.joined(lines)
    is_needless = original is None and after.strip() in (b"", b"{}", b"[]")
    return None if is_needless else after, lines


def _displaced_server(data: values.Data, edit: ValueEdit, *, is_first: bool) -> list[str]:
    """A line for the preview, if the user has a server of their own under our name."""
    if isinstance(edit, SetEntry):
        return _displaced_server(values.alone(data, edit), values.as_set_values(edit)[0], is_first=is_first)
    if not (isinstance(edit, SetValue) and isinstance(edit.value, dict)):
        return []
    if (program := next((key for key in ("command", "cmd") if key in edit.value), None)) is None:
        return []
    if not isinstance(theirs := values.get(data, edit.keys), dict):
        return []
    name = ".".join(edit.keys)
    if any(key.lower().endswith(("url", "uri")) for key in map(str, theirs)):
        # Codex does not start at all with an entry that has both a URL and a command.
        raise FileProblem(
            edit.path, f"{edit.path} was left alone: {name} is a remote server. Give it another name."
        )
    is_displaced = is_first and theirs.get(program) not in (None, edit.value[program])
    return (
        [f"{name} is already a server of yours. It is replaced, and uninstalling puts it back."]
        if is_displaced
        else []
    )


def _of_values(edits: Sequence[FileEdit]) -> list[ValueEdit]:
    return [edit for edit in edits if isinstance(edit, ValueEdit)]


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        if path.is_symlink():
            raise FileProblem(
                path, f"{path} is a link to a file that does not exist, so it was left alone"
            ) from None
        return None
    except OSError as error:
        raise FileProblem(path, f"cannot read {path}: {error.strerror}") from None


def digest_of(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()
