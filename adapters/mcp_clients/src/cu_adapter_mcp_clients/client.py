"""The columns of the table of clients, and the setup that follows from a row."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cu_adapter_mcp_clients.hooks import Hooks
from cu_adapter_mcp_clients.places import first_existing
from cu_core import (
    COMPUTER_USE_RULE,
    Check,
    ConfigFile,
    Edit,
    Format,
    Harness,
    Note,
    SetupContext,
    SetValue,
    TextBlock,
    find_program,
)

TOOLS = ("js", "js_reset", "browser_js")
TIMEOUT_SECONDS = 3600
"""This is long because a person may take minutes over a dialog. The relay has its own limit for a cell."""
TIMEOUT_MS = TIMEOUT_SECONDS * 1000


def command_and_args(context: SetupContext) -> dict[str, Any]:
    program, *arguments = context.command
    return {"command": program, "args": arguments, "env": dict(context.environment)}


def typed_entry(context: SetupContext) -> dict[str, Any]:
    return {"type": "stdio", **command_and_args(context)}


def advice(text: str) -> Callable[[ConfigFile], Sequence[Edit]]:
    """For a client whose permissions are in no file that cu can edit."""
    return lambda file: [Note(f"To pre-allow the tools, {text}.")]


class Listing(NamedTuple):
    """How to ask a client which servers it has."""

    arguments: tuple[str, ...]
    is_on: str
    """A regular expression that its answer matches if it will load cu."""


class Client(NamedTuple):
    """How to detect one MCP client, and how to add cu to its configuration."""

    title: str
    programs: tuple[str, ...]
    folder: Callable[[], Path]
    """Returns the folder of the user's configuration."""
    user_files: tuple[str, ...]
    """The first that exists is edited; if none does, the last is made."""
    project_files: tuple[str, ...] = ()
    is_app: bool = False
    """Whether it is usually not on PATH, and makes its file only when a server is added."""
    variables: tuple[str, ...] = ()
    file_variable: str | None = None
    """A variable that names the user's file itself."""
    format: Format = "jsonc"
    servers: tuple[str, ...] = ("mcpServers",)
    entry: Callable[[SetupContext], dict[str, Any]] = command_and_args
    defaults: Callable[[], Mapping[tuple[str, ...], Any]] = dict
    """Keys of our entry that are the user's to change."""
    register: Callable[[ConfigFile, SetupContext], Sequence[Edit] | None] = lambda file, context: None
    """Gives the edits for a file in which the entry is not simply the value at `servers` and `cu`."""
    pre_allow: Callable[[ConfigFile], Sequence[Edit]] = lambda file: ()
    instructions: tuple[str, str] | None = None
    """The names of the user's instruction file and a project's. None where making one could hide another such file."""
    hooks: Hooks | None = None
    listing: Listing | None = None
    diagnose: Callable[[SetupContext, Path, str | None], Iterable[Check]] = lambda context, folder, listed: ()
    """Names the settings that keep cu or its hooks off. It is given the user's folder and the listing's answer."""
    traits: Mapping[str, Any] = {}
    """More fields of its `Harness`."""

    def harness(self, name: str) -> Harness:
        variables = (*self.variables, *filter(None, [self.file_variable]))
        traits: dict[str, Any] = {"notice_key": None, "images": "varies", **self.traits}
        return Harness(
            name,
            self.title,
            self.is_installed,
            has_project_scope=bool(self.project_files),
            config_variables=variables,
            **traits,
        )

    def is_installed(self) -> bool:

        is_there = self.folder().is_dir() if self.is_app else self.file(None).path.exists()
        return is_there or any(map(find_program, self.programs))

    def file(self, project: Path | None) -> ConfigFile:
        if project:
            return ConfigFile(first_existing(*(project / name for name in self.project_files)), self.format)
        if named := os.environ.get(self.file_variable or ""):
            return ConfigFile(Path(named).expanduser().absolute(), self.format)
        return ConfigFile(first_existing(*(self.folder() / name for name in self.user_files)), self.format)

    def plan(self, context: SetupContext) -> list[Edit]:
        file, keys = self.file(context.project), (*self.servers, "cu")
        edits = [
            *(self.register(file, context) or [SetValue(file.path, keys, self.entry(context), file.format)])
        ]
        edits += [
            SetValue(file.path, (*keys, *key), value, file.format, overwrite=False)
            for key, value in self.defaults().items()
        ]
        if self.hooks:
            edits += self.hooks.plan(context, self.folder(), file)
        if context.pre_allow:
            edits += self.pre_allow(file)
        if context.instructions and self.instructions:
            own, shared = self.instructions
            rules = context.project / shared if context.project else self.folder() / own
            edits.append(TextBlock(rules, COMPUTER_USE_RULE))
        return [*edits, *file.other_registrations(*self.servers)]
