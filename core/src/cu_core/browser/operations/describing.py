"""Notes what a flow needs to know of an operation's elements, just before it acts on them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from msgspec import convert

from cu_core.browser.errors import CdpError, DocumentChanged, Unanswered
from cu_core.browser.operations import naming
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError
from cu_core.flows.trace import Aim, current_trace, note_secret
from cu_core.operations.declaration import Declaration
from cu_core.operations.parameters import Mark, Named
from cu_core.ui.urls import shown_origin

_ENTERING = ("setValue", "typeText", "paste", "type", "insertText")
_PRESSING = ("pressKey", "press", "down")


async def run_traced(declared: Declaration, access: TabAccess, /, **given: Any) -> object:
    url = access.tab.main.url
    arguments = await naming.with_indexes(access, declared, given)
    for each in declared.parameters.marked(Mark.ELEMENT):
        if isinstance(index := given.get(each.name), int):
            await note_aim(access, index, naming.purpose_of(each))
    owner, _, method = declared.name.rpartition(".")
    if owner == "keyboard" and (index := given.get("index")) is not None:
        await note_aim(access, index, "click")
    if method in _ENTERING:
        await note_if_secret(access, arguments.get("index"), arguments.get("text", ""))
    elif method in _PRESSING and len(given.get("key", "").lower().removeprefix("shift+")) == 1:
        await note_if_secret(access, arguments.get("index"))
    if trace := current_trace():
        trace.is_popup = access.tab.is_opened_by_a_page
    try:
        return await declared.function(access, **arguments)
    finally:
        # The address of a site that is not approved stays unknown.
        if trace and shown_origin(url) in access.approved:
            trace.url = url


async def note_aim(access: TabAccess, index: int, purpose: naming.Purpose) -> None:
    """An element that cannot be described gets no name. Whatever is wrong with it, the operation itself says."""
    if (trace := current_trace()) is None:
        return
    document = await access.element(index)
    with _unless_frozen():
        aim = convert(await document.call("describeTarget", index, purpose, trace.is_thorough), Aim)
        if aim.names and (document.frame.parent or (trace.is_thorough and document.frame.children)):
            first = aim.names[0]
            found = await naming.search(
                access, Named(name=first) if isinstance(first, str) else first, purpose, None
            )
            aim = (
                aim
                if len(found.indexes) == 1 and access.tab.indexes.document_of(found.indexes[0]) is document
                else Aim()
            )
        trace.aims[index] = aim


async def note_if_secret(access: TabAccess, index: int | None, text: str = "") -> None:
    """Text for a field that cannot be seen counts as a secret."""
    if current_trace() is None:
        return
    document, answer = await (access.enter() if index is None else access.element(index)), None
    with _unless_frozen():
        answer = await document.call("takesSecret", index, "\t" in text)
        for frame in (await naming.approved_documents(access))[1:] if answer is None else ():
            with suppress(CdpError, DocumentChanged, Unanswered):
                if answer is None and await frame.call("hasFocusInside"):
                    answer = await frame.call("takesSecret", None, "\t" in text)
    if answer is not False:
        note_secret()


@contextmanager
def _unless_frozen() -> Iterator[None]:
    """Leaves a failure for the operation to report, except one that it would have to wait for a second time."""
    try:
        yield
    except Unanswered:
        raise
    except CuError:
        pass
