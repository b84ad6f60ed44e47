"""What the relay is registered with."""

import json
import os
import re
from collections.abc import Collection

from cu_core.contract.edits import AddToList, FileEdit, SetEntry, SetValue, WriteFile
from cu_core.settings import Settings
from cu_core.setup import values
from cu_core.setup.lookup import ConfigFile
from cu_core.setup.record import Installation
from cu_core.system.launching import own_command

_FOLDERS = ("CU_HOME", "CODEX_HOME")


def relay_command(harness: str | None) -> list[str]:
    return [*own_command(), "serve", *(["--harness", harness] if harness else [])]


def variable_of(setting: str) -> str:
    return f"CU_{setting.upper()}"


def exported_variables(*, overruled: Collection[str]) -> dict[str, str]:
    """Some harnesses filter a server's environment, so the settings that setup ran with are saved.

    Any other `CU_` variable is a mark that cu puts on its own processes, or a secret of something else.
    """
    names = [*_FOLDERS, *(variable_of(key) for key in Settings.__struct_fields__ if key not in overruled)]
    saved = {name: os.environ[name] for name in sorted(names) if os.environ.get(name)}
    for name, value in saved.items():
        # The server starts in another folder.
        if name in _FOLDERS or (name == "CU_CHROME_PATH" and os.path.dirname(value)):
            saved[name] = os.path.abspath(os.path.expanduser(value))
    return saved


def remembered_variables(installation: Installation, *, without: Collection[str] = ()) -> dict[str, str]:
    """The variables that an earlier setup saved, except those that the user has since changed or removed."""
    edits = installation.edits
    return {
        name: value
        for name, value in installation.context.environment.items()
        if name not in without and (name == "CU_HOME" or all(_is_intact(edit, name) for edit in edits))
    }


def _is_intact(edit: FileEdit, variable: str) -> bool:
    """Whether the parts of `edit` that name the variable are still in its file."""
    mention = re.compile(rf"\b{variable}\b")
    if isinstance(edit, SetValue | SetEntry):
        data = ConfigFile(edit.path, edit.format).read()
        if isinstance(edit, SetEntry):
            data, edit = values.alone(data, edit), values.as_set_values(edit)[0]
        return all(
            values.same(values.get(data, keys), value)
            for keys, value in values.leaves(edit.keys, edit.value)
            if mention.search(json.dumps([keys, value]))
        )
    if isinstance(edit, AddToList) and mention.search(json.dumps(edit.item)):
        items = ConfigFile(edit.path, edit.format).read(*edit.keys)
        return isinstance(items, list) and edit.item in items
    if isinstance(edit, WriteFile):
        present = _lines(edit.path.read_text("utf-8", "replace")) if edit.path.is_file() else set()
        return all(line in present for line in _lines(edit.content) if mention.search(line))
    return True


def _lines(text: str) -> set[str]:
    return {line.strip().removesuffix(",") for line in text.splitlines()}
