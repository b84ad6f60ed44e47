"""An app while a person has it. No other agent may use it, and the fields that they fill in stay masked."""

import os
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cu_core.desktop.engine import MASK, Engine, Node, Tree, Window
from cu_core.errors import Blocked, CuError
from cu_core.system import paths
from cu_core.system.processes import ProcessId

_FIELD = re.compile(r"text|entry|edit|text field|text area|secure ?text ?field", re.IGNORECASE)
_SECRET_NAME = re.compile(r"\b(?:code|pin|otp|token|key|secret|pass\w*)\b", re.IGNORECASE)
MAX_MASKED = 200
"""A longer value, or one of several lines, is a document that the agent has to work on."""

Fields = dict[tuple[int, Hashable], Node]


def _mark(pid: int) -> Path:
    return paths.state_dir() / "run" / f"person-in-app-{pid}"


@contextmanager
def with_a_person(window: Window) -> Iterator[None]:
    paths.run_dir()
    _mark(window.pid).write_text(str(os.getpid()))
    try:
        yield
    finally:
        _mark(window.pid).unlink(missing_ok=True)


def refuse_if_with_a_person(window: Window) -> None:
    """For an app that another agent has handed over."""
    try:
        runtime = int(_mark(window.pid).read_text())
    except (FileNotFoundError, ValueError):
        return
    if runtime != os.getpid() and ProcessId.of(runtime):
        raise Blocked(f"the user is working in {window.app.id}. Try again later.")


def _is_short_field(node: Node) -> bool:
    value = node.value or ""
    return bool(_FIELD.fullmatch(node.role)) and len(value) <= MAX_MASKED and "\n" not in value


class MaskingEngine:
    """Stands in front of an engine, and masks the fields that a person has filled in."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._typed_in: set[tuple[int, Hashable]] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    async def fields(self, pid: int) -> Fields:
        """Those in all of a process's windows. One that cannot be read has none."""
        found: Fields = {}
        for window in await self._engine.windows(pid):
            try:
                nodes = (await self._engine.read(window, whole=False)).root.walk()
            except CuError:
                continue
            found |= {(window.pid, node.key): node for node in nodes if _is_short_field(node)}
        return found

    def mask_changes(self, before: dict[tuple[int, Hashable], str | None], after: Fields) -> None:
        """A field that is new may have been filled by the app, so it counts only by its name or by having the focus."""
        for key, node in after.items():
            is_suspect = key in before or "focused" in node.flags or _SECRET_NAME.search(node.name)
            if node.value and node.value != before.get(key) and is_suspect:
                self._typed_in.add(key)

    async def read(self, window: Window, *, whole: bool) -> Tree:
        tree = await self._engine.read(window, whole=whole)
        self._mask(window, tree.root)
        return tree

    async def read_within(self, window: Window, node: Node) -> Tree:
        tree = await self._engine.read_within(window, node)
        self._mask(window, tree.root)
        return tree

    async def refresh(self, window: Window, node: Node) -> Node | None:
        if fresh := await self._engine.refresh(window, node):
            self._mask(window, fresh)
        return fresh

    def _mask(self, window: Window, root: Node) -> None:
        for node in root.walk() if self._typed_in else ():
            if (key := (window.pid, node.key)) not in self._typed_in:
                continue
            if node.value == "":
                self._typed_in.remove(key)
            elif node.value and _is_short_field(node):
                node.value, node.children = MASK, []
