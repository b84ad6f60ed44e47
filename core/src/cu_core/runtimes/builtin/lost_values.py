"""Refuses what a call's arguments lose as JSON. A field whose value is `undefined` would otherwise be skipped."""

import json
from types import NoneType

from cu_core.errors import BadInput
from cu_core.operations.declaration import Declaration
from cu_core.operations.parameters import REQUIRED, Mark, Parameter
from cu_core.runtimes.builtin.cell import Cell

Path = list[int | str]
"""An argument's place in the call, and then the keys that lead into it."""
MAX_KEY = 100
_PASSING_ON = ("flow.end", "cua.flows.unchanged", "playwright.evaluate")
"""These carry any value, and act on none."""


def refuse_lost(declared: Declaration, lost: list[tuple[Path, str]]) -> None:
    """`lost` is from the kernel: where each such value stood, and what it was."""
    if declared.name in _PASSING_ON:
        return
    arguments = declared.parameters.arguments
    for (number, *keys), what in lost:
        place = int(number) - (declared.works_on is not Cell)
        argument = arguments[place] if 0 <= place < len(arguments) else None
        if what == "undefined" and _may_be_left_out(declared.name, argument, keys):
            continue
        field = argument.field if argument else str(keys.pop(0))[:MAX_KEY] if keys else "options"
        inside = (key[:MAX_KEY] if isinstance(key, str) else key for key in keys)
        where = "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in inside)
        raise BadInput(f"{declared.name}: {field}{where} is {what}, so nothing was done")


def _may_be_left_out(name: str, argument: Parameter | None, keys: Path) -> bool:
    if not keys:
        # Only `null` means the focused element. Any other argument that is needed is refused when it is checked.
        parts = argument.parts if argument and argument.default is REQUIRED else []
        return not (Mark.ELEMENT in parts and NoneType in parts)
    if isinstance(keys[-1], int):
        return False
    is_option = argument is None and len(keys) == 1
    # In Playwright's calls, and in the input of a page's tool, the members of any object are as good as options.
    return is_option or name == "tab.tools.call" or not name.startswith(("tab.", "app.", "cua."))
