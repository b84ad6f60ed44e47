"""Runs a flow as a cell, in a kernel of its own. The agent's code can neither read its secrets nor change its steps."""

import json
import re
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from cu_core.errors import BadInput, CuError, Refused
from cu_core.flows.files import Flow, readable_json
from cu_core.runtimes.builtin.cell import Cell, Look
from cu_core.runtimes.builtin.person import is_window

MAX_STEP_SHOWN = 200
MAX_EXACT = 2**53 - 1
_LINE_NOTE = re.compile(r";__cuLine = \d+; ")
_PLACE = re.compile(r"\(line (\d+), column (\d+)\)")


class Ending(Struct):
    value: Any = None
    line: int = 0
    error: str | None = None
    code: str | None = None


class FlowCell(Cell):
    """It prints to the cell that runs it, and has the same approvals."""

    def __init__(self, outer: Cell, seconds: float) -> None:
        super().__init__(outer.agent, seconds, reports_operations=outer.reports_operations)
        self.output, self.reports = outer.output, outer.reports
        self.required, self.standing = outer.required, outer.standing
        self.ending: Ending | None = None

    def owed_looks(self, *, has_failed: bool) -> list[Look]:
        return []


async def replay(
    outer: Cell, flow: Flow, given: dict[str, Any], wait_seconds: float, seconds: float
) -> object:
    # These import this module, for the table of operations.
    from cu_core.runtimes.builtin.calls import call
    from cu_core.runtimes.builtin.supervisor import KernelLost

    agent, recording = outer.agent, outer.agent.recording
    if isinstance(agent.cell, FlowCell):
        raise BadInput("a flow is running already, and only one runs at a time")
    params, kept = _values(flow, given, recording.environment)
    cell = agent.cell = FlowCell(outer, seconds)
    # Or a parameter, or a changed page, could lead the user's password to another site.
    cell.confined_to = flow.uses if kept else None
    for key in flow.secrets:
        if params[key] not in recording.secrets.values():
            recording.secrets[key] = params[key]
        agent.withheld.add_secret(params[key])
    recording.patience_seconds, recording.last_handle = wait_seconds, ""
    code = _as_cell(flow.text, params)
    try:
        with outer.deadline.paused():
            agent.person.step_aside()
            error = await _run_in_own_kernel(cell, code)
    except KernelLost as lost:
        error = str(lost).partition(";")[0]
    finally:
        agent.cell, recording.patience_seconds = outer, None
    ending, handle = cell.ending or Ending(), recording.last_handle
    error = ending.error or (error and error.partition("\nRunning: the cell's own")[0])
    if handle and (error or ending.value is None):
        read = "app.getAXState" if is_window(handle) else "tab.getAXState"
        outer.unseen[handle] = partial(call, outer, read, [handle, {"disableDiffing": True}])
    if not error:
        return ending.value
    if cell.ending is None:
        error = _PLACE.sub(partial(_place_in_file, code), error, count=1)
    error = agent.withheld.mask(error)
    step = flow.text.split("\n")[ending.line - 1].strip()[:MAX_STEP_SHOWN] if ending.line else ""
    where = f" at line {ending.line}, after the steps above it:\n  {step}\n" if step else ": "
    raise (Refused if ending.code == Refused.kind else CuError)(f"the flow {flow.name} stopped{where}{error}")


async def _run_in_own_kernel(cell: FlowCell, code: str) -> str | None:
    """The process is kept, since it takes as long to start as several steps take. Each flow gets a new context."""
    from cu_core.runtimes.builtin.supervisor import open_kernel

    held = cell.agent.flow_kernel
    if kept := held.current:
        try:
            await kept.wait_until_ready()
        except CuError:
            held.release()
    kernel = await held.get(open_kernel)
    try:
        error = await kernel.run(cell, code, cell.agent.timeline.caller)
    except BaseException:
        held.release()
        raise
    kernel.renew()
    return error


def _values(
    flow: Flow, given: dict[str, Any], environment: dict[str, str]
) -> tuple[dict[str, Any], list[str]]:
    """Each parameter's value, and the secrets among them that the caller does not know."""
    if unknown := given.keys() - {*flow.params, *flow.secrets}:
        raise BadInput(
            f"the flow {flow.name} has no parameter {min(unknown)[:50]!r}. "
            f"Its parameters: {', '.join(flow.params) or 'none'}."
        )
    values = {}
    for key, example in flow.params.items():
        if given.get(key) is None:
            raise BadInput(
                f"the flow {flow.name} needs a value for {key}, such as {readable_json(example)[:100]}"
            )
        values[key] = _like(example, given[key], key)
        # A shell makes an unset variable empty, and a name that lacks its parameter may fit another element.
        if not str(values[key]).strip() and str(example).strip():
            raise BadInput(f'{key} is empty. If it may be, make its example "" in the flow {flow.name}.')
    kept = [key for key in flow.secrets if given.get(key) is None]
    for key in flow.secrets:
        values[key] = environment.get(flow.variable_of(key)) if key in kept else _like("", given[key], key)
        if not values[key]:
            raise BadInput(
                f"the flow {flow.name} needs its {key} in the environment variable {flow.variable_of(key)}. "
                "Only the user can set that."
            )
    return values, kept


def _like(example: object, value: object, key: str) -> object:
    """A command line has only text, so a number, a switch or a list may come as JSON."""
    if isinstance(example, str) and type(value) in (str, int, float):
        _refuse_rounded(json.dumps(value), key)
        return str(value)
    kinds: dict[type, Any] = {int: int | float, float: int | float, bool: bool, list: list, str: str}
    kind = kinds.get(type(example), Any)
    try:
        text = value if isinstance(value, str) else json.dumps(value)
        converted = msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError:
        raise BadInput(f"{key} must be a value like {readable_json(example)[:100]}") from None
    _refuse_rounded(text, key)
    return converted


def _refuse_rounded(text: str, key: str) -> None:
    """`text` is JSON. A long id or an amount must not be entered with other digits."""

    def check(number: str) -> None:
        if abs(float(number)) > MAX_EXACT or Decimal(number) != Decimal(repr(float(number))):
            raise BadInput(
                f"{key} has a number with more digits than JavaScript keeps. "
                "Give it as text, and put its example in the flow's header in quotes."
            )

    json.loads(text, parse_int=check, parse_float=check)


def _place_in_file(code: str, place: re.Match[str]) -> str:
    """A syntax error's column, without what `_as_cell` has put before it."""
    line, column = int(place[1]), int(place[2])
    before = "".join(code.split("\n")[line - 1 : line])[: column - 1]
    return f"(line {line}, column {column - sum(map(len, _LINE_NOTE.findall(before)))})"


def _as_cell(script: str, params: dict[str, Any]) -> str:
    """Each statement notes its line, for the error. Lines keep their numbers."""
    import tree_sitter_javascript
    from tree_sitter import Language, Parser

    source = bytearray(script.encode())
    root = Parser(Language(tree_sitter_javascript.language())).parse(bytes(source)).root_node
    for node in reversed(root.named_children):
        if node.type != "comment" and not root.has_error:
            line = source.count(b"\n", 0, node.start_byte) + 1
            source[node.start_byte : node.start_byte] = b";__cuLine = %d; " % line
    function = f"async params => {{ {source.decode()}\n}}"
    return f"var __cuLine = 0; await __cuFlow({json.dumps(params)}, () => __cuLine, {function})"
