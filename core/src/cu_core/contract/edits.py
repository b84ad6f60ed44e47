"""What an adapter is told at setup, and the edits that it can ask for."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from cu_core.system.launching import spoken_command

Format = Literal["json", "jsonc", "json5", "toml", "yaml"]
"""`jsonc` is JSON that may hold comments and trailing commas."""


class SetupContext(Struct, frozen=True):
    """What the user chose for one harness, and how that harness must start the relay."""

    harness: str
    command: Sequence[str]
    """The command that starts the relay for this harness. It is absolute, and needs nothing from PATH."""
    environment: Mapping[str, str]
    """Variables that the relay must be started with."""
    pre_allow: bool = False
    """Whether the user wants the harness to run `js`, `js_reset` and `browser_js` without its own prompt."""
    project: Path | None = None
    """The project's folder under `--scope project`; None for the user's own configuration."""
    instructions: bool = True
    """False under `--no-instructions`: add no text to the harness's instruction files."""

    def hook_words(self, event: str) -> list[str]:
        """The command that passes a hook's payload to `cu_translate_hook`, which is told `event`."""
        program = self.command[: list(self.command).index("serve")]
        home = self.environment.get("CU_HOME")  # A hook is not started with the server's variables.
        return [*program, "hook", self.harness, event, *([home] if home else [])]

    def hook_command(self, event: str, *, powershell: bool = False) -> str:
        """`hook_words` as a line for sh. On Windows it is for cmd, or with `powershell` for that."""
        words = self.hook_words(event)
        if sys.platform != "win32":
            return shlex.join(words)
        elif powershell:
            return " ".join(["&", *("'" + word.replace("'", "''") + "'" for word in words)])
        else:
            from subprocess import list2cmdline

            return list2cmdline(words)

    @property
    def is_project_gone(self) -> bool:
        return self.project is not None and not self.project.is_dir()

    @property
    def fix(self) -> str:
        """For a failed `Check`: how to run this setup again."""
        scope = ["--scope", "project"] if self.project else []
        if self.is_project_gone:
            forget = spoken_command("uninstall", *scope)
            return (
                f"{self.project} is gone. To forget it, make an empty folder there, and in it run: {forget}"
            )
        where = f"In {self.project}, run" if self.project else "Run"
        return f"{where}: {spoken_command('setup', '--agent', self.harness, *scope)}"


class WriteFile(Struct, frozen=True, tag=True):
    """Writes a file that is wholly ours. Uninstalling deletes it, or puts back the file that it replaced."""

    path: Path
    content: str
    optional: bool = False
    """True for a file that cu works without, such as instructions. If it cannot be written, setup goes on with a note."""


class TextBlock(Struct, frozen=True, tag=True):
    """Our one passage in a Markdown file of the user's, kept between two marker comments.

    If the file cannot be edited, setup goes on with a note.
    """

    path: Path
    text: str


class SetValue(Struct, frozen=True, tag=True):
    """One value in a file of the user's. A mapping is merged, so keys that the user added to it stay.

    `keys` names what is ours: if it was not there before, uninstalling removes all of it.
    """

    path: Path
    keys: tuple[str, ...]
    value: Any
    format: Format = "json"
    overwrite: bool = True
    """False for a default, such as a timeout: a value that the user chose stays."""


class AddToList(Struct, frozen=True, tag=True):
    """One item at the end of a list in a file of the user's, unless it is there already."""

    path: Path
    keys: tuple[str, ...]
    item: Any
    format: Format = "json"


class SetEntry(Struct, frozen=True, tag=True):
    """Our entry in a list whose entries are told apart by one key, such as TOML's `[[servers]]` with their `name`.

    It is merged, so keys that the user added to it stay. If it was not there before, uninstalling removes all of it.
    """

    path: Path
    keys: tuple[str, ...]
    """Where the list is. Empty if the whole file is the list."""
    key: str
    """The key of `entry` that identifies it."""
    entry: dict[str, Any]
    format: Format = "json"
    defaults: dict[str, Any] = {}
    """More of the entry, such as a timeout. A value that the user chose stays."""
    within: str | None = None
    """For a list whose items each hold a list of entries, the key under which they do."""


class RemoveFromList(Struct, frozen=True, tag=True):
    """Takes an item out of a list in a file of the user's, if it is there. Uninstalling puts it back."""

    path: Path
    keys: tuple[str, ...]
    item: Any
    format: Format = "json"


class Note(Struct, frozen=True):
    """A line for the user, shown with the preview. It changes nothing."""

    text: str
    at_uninstall: bool = False
    """Whether `cu uninstall` shows it, in place of `cu setup`."""


ValueEdit = SetValue | SetEntry | AddToList | RemoveFromList
FileEdit = WriteFile | TextBlock | ValueEdit
Edit = FileEdit | Note
"""Anything that `cu_plan_setup` may return in its list."""
