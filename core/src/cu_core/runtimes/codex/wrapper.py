"""Reads the entry that builds since 26.1029 write: a shell that exports variables and then becomes `node_repl`.

The native service accepts `node_repl` only as a child of the app's own Node. So cu runs no shell, and starts the
launcher that the app ships, with all that the entry and its shell would have set.
"""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from cu_core import CuError
from cu_core.runtimes.codex.install import LAUNCHER, NODE, ServerEntry

_SHELL = re.compile(r"(?:ba|da|z)?sh")
_EXPORT = re.compile(
    r"""\s*export\s+(?P<name>\w+)=(?:
        "\$\{(?P=name)(?P<if_empty>:?)-(?P<default>[^"$`\\}]*)\}"
        | "(?P<double>[^"$`\\]*)" | '(?P<single>[^']*)' | (?P<bare>[\w./:,-]*)
    )[ \t]*[;\n]""",
    re.VERBOSE,
)


def unwrapped(entry: ServerEntry) -> ServerEntry:
    """The entry to launch. Raises `CuError` if the shell does anything that cu cannot do in its place."""
    if not _SHELL.fullmatch(os.path.basename(entry.command)):
        return entry
    match entry.args:
        case ["-c", script, _, program]:
            environment = _exported(script, entry.env)
        case _:
            raise CuError("its shell command is in a new format")
    server, node = Path(program), Path(environment.get(NODE, ""))
    if not (server.is_absolute() and server.name == "node_repl" and server.is_file()):
        raise CuError(f"its shell runs {program}, which is not an existing node_repl")
    if not (node.parent == server.parent and node.is_file()):
        raise CuError(f"its {NODE} names no program beside {program}")
    launcher = server.parents[1] / "lib/node_modules" / LAUNCHER
    environment["CUA_REPL_NODE_REPL_PATH"] = program
    return replace(entry, command=str(node), args=[str(launcher)], env=environment)


def _exported(script: str, given: dict[str, str]) -> dict[str, str]:
    environment, position = dict(given), 0
    while export := _EXPORT.match(script, position):
        name, position = export["name"], export.end()
        if export["default"] is None:
            environment[name] = export["double"] or export["single"] or export["bare"] or ""
        else:
            value = environment.get(name, os.environ.get(name))
            environment[name] = (
                export["default"] if value is None or (export["if_empty"] and not value) else value
            )
    if script[position:].strip() != 'exec "$@"':
        raise CuError("its shell script does more than export variables")
    return environment
