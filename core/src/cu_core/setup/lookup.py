"""What an adapter can learn from a harness's existing configuration."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from cu_core.contract.edits import Format, Note
from cu_core.errors import FileProblem

_OTHER_TOOLS = {"LCU": r"(?<![a-z0-9])lcu(?![a-z0-9])", "codex-cu": r"(?<![a-z0-9])codex[-_]cu(?![a-z0-9])"}


class ConfigFile(Struct, frozen=True):
    """One of a harness's configuration files, for an adapter to read. Changes to it are returned as edits."""

    path: Path
    format: Format = "json"

    def read(self, *keys: str) -> Any:
        """The value at `keys`. None if it is not there, or if the file cannot be read: an edit reports that."""
        from cu_core.setup import formats

        try:
            value: Any = formats.load(self.path, self.path.read_bytes(), self.format, object)
        except (OSError, FileProblem):
            return None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def other_registrations(self, *keys: str) -> list[Note]:
        """A note for each LCU or codex-cu entry in the table or list at `keys`."""
        entries = self.read(*keys)
        if not isinstance(entries, dict):
            items = entries if isinstance(entries, list) else ()
            # Only the name of an entry is shown, since the rest may hold a key.
            entries = {
                str(item.get("name", item.get("source")) if isinstance(item, dict) else item): item
                for item in items
            }
        notes = []
        for name, entry in entries.items():
            launch = [entry.get("command"), entry.get("args")] if isinstance(entry, dict) else ""
            notes += [
                Note(
                    f"{self.path} also registers {title}, as {name!r}. It was left as it is. "
                    "The model will see two sets of computer-use tools until you remove one."
                )
                for title, pattern in _OTHER_TOOLS.items()
                if name != "cu" and re.search(pattern, f"{name} {launch}", re.IGNORECASE)
            ]
        return notes
