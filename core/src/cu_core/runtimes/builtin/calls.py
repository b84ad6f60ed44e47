"""A call from a cell: its arguments are checked, the operation runs where it belongs, and its result is shown."""

import base64
import io
import os
from contextlib import nullcontext, suppress
from functools import cache, partial
from typing import Any

import msgspec

from cu_core.browser import operations as tab_operations
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import Target
from cu_core.contract.operation import Operation
from cu_core.desktop import operations as app_operations
from cu_core.desktop.app_window import AppWindow
from cu_core.errors import BadInput, CuError, Gone, Refused
from cu_core.operations.declaration import Declaration, declared_in
from cu_core.operations.parameters import BadArgument, Mark, Parameter, Parameters
from cu_core.operations.reporting import OperationReport, site_at
from cu_core.operations.results import Listing, Matches, Opened, Picture
from cu_core.operations.revoking import ending_on_revoke
from cu_core.runtimes.builtin import apps, flows, general, handing_over, tabs
from cu_core.runtimes.builtin.cell import Cell
from cu_core.runtimes.builtin.person import is_window
from cu_core.system.artifacts import save_artifact
from cu_core.ui.views import View
from cu_core.wire.codec import encode

OPERATIONS = {
    each.name: each
    for each in declared_in(general, flows, handing_over, tabs, apps, tab_operations, app_operations)
    if "js" not in each.left_out
}
_IF_UNSEEN = "If you cannot see it, read the tree instead, or get a path with {save: true}"
_EMIT = Parameter("emit", bool, True)
_SHOWING_OPTIONS: dict[type, list[Parameter]] = {
    View: [Parameter("disable_diffing", bool, False), _EMIT],
    Picture: [Parameter("save", bool, False), _EMIT],
    **{result: [_EMIT] for result in (Matches, Listing, Opened)},
}
"""By the type of an operation's result: the options that a cell adds to its own, which say how to print it."""


@cache
def parameters_of(declared: Declaration) -> Parameters:
    return Parameters([*declared.parameters.listed, *_SHOWING_OPTIONS.get(declared.result, ())])


async def call(cell: Cell, name: str, sent: list[object]) -> object:
    """`sent` is JavaScript's arguments. For an operation on a tab or a window, the first says which."""
    declared, handle = OPERATIONS[name], ""
    if declared.works_on is not Cell:
        handle, sent = str(sent[0]), sent[1:]
    arguments = _checked(declared, sent)
    emit, diff = arguments.pop("emit", False), not arguments.pop("disable_diffing", False)
    save = arguments.pop("save", False) if declared.result is Picture else False
    cell.agent.has_read |= declared.function not in (
        general.print_guide,
        general.emit_image,
        tabs.list_browsers,
        flows.start,
    )
    described = await _describe(cell, declared, handle, arguments) if cell.reports_operations else None
    try:
        async with (
            OperationReport(described, cell.agent.ask_relay).running(cell.reports)
            if described
            else nullcontext()
        ):
            with (
                cell.agent.timeline.step(name, handle, sent),
                ending_on_revoke(partial(_standing, cell, handle, len(cell.standing)), cell.agent.granted),
            ):
                work = partial(_run, cell, declared, handle, arguments)
                result = await cell.agent.person.between_visits(cell, declared.effect, work)
    except CuError as error:
        error.args = tuple(map(cell.agent.withheld.mask, error.args))
        # The page may not be as the model thinks: a form half set, a menu opened on the way to a name, a new row.
        is_unexpected = isinstance(error, BadInput | Gone) or declared.name.endswith(".fill")
        if is_unexpected and not isinstance(error, Refused) and declared.shows_effect and handle:
            cell.surprising[handle] = partial(_look_if_possible, cell, declared, handle)
        raise
    result = cell.agent.withheld.mask(result)
    if declared.shows_effect and handle:
        cell.unseen[handle] = partial(_look_unless_closed, cell, declared, handle)
    elif declared.function is handing_over.ask_user:
        handed = cell.agent.person.visits[-1].handle
        read = "app.getAXState" if is_window(handed) else "tab.getAXState"
        cell.unseen[handed] = partial(call, cell, read, [handed])
    if isinstance(result, Picture):
        return _shown_picture(cell, handle, result, emit=emit, save=save)
    return await _shown(cell, handle, result, emit=emit, diff=diff)


async def _look(cell: Cell, declared: Declaration, handle: str) -> None:
    await call(cell, "tab.getAXState" if declared.works_on is TabAccess else "app.getAXState", [handle])


async def _look_unless_closed(cell: Cell, declared: Declaration, handle: str) -> None:
    """A popup that closes itself has not failed."""
    try:
        await _look(cell, declared, handle)
    except Gone:
        listed = await cell.browser.look_up("tabs") if declared.works_on is TabAccess else None
        if not listed or any(tab["id"] == handle for tab in listed):
            raise
        cell.output.show(f"Tab {handle} has closed.")


async def _look_if_possible(cell: Cell, declared: Declaration, handle: str) -> None:
    with suppress(CuError):
        await _look(cell, declared, handle)


def _checked(declared: Declaration, sent: list[object]) -> dict[str, Any]:
    parameters, name = parameters_of(declared), declared.name
    names, options = (
        [each.field for each in parameters.arguments],
        [each.field for each in parameters.options],
    )
    usage = ", ".join([*names, *(["options"] if options else [])])
    given, *extra = sent[len(names) :] or [None]
    if any(each is not None for each in extra) or not (given is None or isinstance(given, dict)):
        raise BadInput(f"{name} takes ({usage}), but was given {len(sent)} arguments")
    if unknown := (given or {}).keys() - options:
        raise BadInput(
            f"{name} has no option `{min(unknown)[:100]}`. Its options: {', '.join(options) or 'none'}."
        )
    try:
        arguments = parameters.check({**dict(zip(names, sent, strict=False)), **(given or {})})
    except BadArgument as error:
        raise BadInput(f"{name}({usage}): bad {error.field}: {error.problem}") from None
    for each in parameters.marked(Mark.PATH):
        paths = [arguments[each.name]] if isinstance(arguments[each.name], str) else arguments[each.name]
        arguments[each.name] = [os.path.abspath(os.path.expanduser(path)) for path in paths]
    return arguments


def _standing(cell: Cell, handle: str, since: int) -> list[Target]:
    """Calls on other tabs may be running beside this one."""
    return [target for target, tab in cell.standing[since:] if tab in (None, handle)]


async def _run(cell: Cell, declared: Declaration, handle: str, arguments: dict[str, Any]) -> object:
    if declared.works_on is AppWindow:
        async with apps.approved_window(cell, handle) as window:
            return await declared.function(window, **arguments)
    if declared.works_on is TabAccess:
        fields = {each.field: arguments[each.name] for each in declared.parameters.listed}
        result = await tabs.run_on_tab(cell, declared.name, handle, fields)
        result = msgspec.convert(result, declared.result) if declared.result in _SHOWING_OPTIONS else result
    else:
        result = await declared.function(cell, **arguments)
    while cell.browser.notices:
        cell.output.show(cell.agent.withheld.mask(cell.browser.notices.pop(0)))
    return result


async def _shown(cell: Cell, handle: str, result: object, *, emit: bool, diff: bool) -> object:
    """Prints the result if it is of a kind that is printed, and returns what the cell gets."""
    if isinstance(result, View):
        return cell.show_view(handle, result, emit=emit, diff=diff)
    if emit and isinstance(result, Listing | Opened) and result.note:
        cell.output.advise(result.note)
    if isinstance(result, Opened):
        await call(cell, f"{result.kind}.getAXState", [result.handle, {"emit": emit, "disableDiffing": True}])
    if not isinstance(result, Matches | Listing):
        return result
    if emit:
        cell.unseen.pop(handle, None)
        cell.show_lines(
            handle,
            (result.summary or encode(result.value).decode())
            if isinstance(result, Listing)
            else result.value,
        )
    return result.value


def _shown_picture(cell: Cell, handle: str, picture: Picture, *, emit: bool, save: bool) -> object:
    """Some harnesses drop images, and would leave the model with an empty result."""
    if not (emit or save):
        return picture.value
    from PIL import Image

    data = base64.b64decode(picture.value)
    image = Image.open(io.BytesIO(data))
    path = save_artifact("screenshots", data, str(image.format).lower()) if save else None
    if emit:
        cell.unseen.pop(handle, None)
        cell.output.add_image(picture.value)
        where = f", saved as {path}" if path else f". {_IF_UNSEEN}"
        cell.output.advise(f"Screenshot, {image.width}x{image.height}{where}.")
    return {"path": str(path)} if path else picture.value


async def _describe(cell: Cell, declared: Declaration, handle: str, arguments: dict[str, Any]) -> Operation:
    tab = handle if declared.works_on is TabAccess else arguments.get("tab")
    url = tab.url if isinstance(tab, tabs.TabQuery) else arguments.get("url")
    tab, target = tab if isinstance(tab, str) else None, None
    if url:
        target = site_at(url)
    elif tab:
        target = msgspec.convert(await cell.browser.call("site_of", tab=tab), Target | None)
    elif app := handle or arguments.get("app"):
        with suppress(CuError):  # The operation will fail in the same way.
            target = await apps.app_meant(cell, app, is_handle=bool(handle))
    return Operation(declared.name, declared.effect, target, tab)
