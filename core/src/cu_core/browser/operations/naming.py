"""Turns an element's name into its index. A path such as "File > Save" opens the menus on its way."""

from contextlib import suppress
from typing import Any, Literal

import anyio
from msgspec import Struct, convert, structs

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, Unanswered
from cu_core.browser.operations import mouse
from cu_core.browser.operations.entering import quoted
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput
from cu_core.flows.trace import current_trace, is_replaying, patience
from cu_core.operations.declaration import Declaration
from cu_core.operations.parameters import STEP, Mark, Named, Parameter

APPEARING_SECONDS = 2
"""For this long after an action, or while what it set off goes on, an element that is not there yet is waited for."""
PENDING_SECONDS = 8
Purpose = Literal["click", "drop", "fill", "read", "upload"]
_PURPOSES: dict[Mark, Purpose] = {Mark.DROP: "drop", Mark.FIELD: "fill", Mark.AREA: "read"}


class NoSuchName(BadInput):
    """No element has the name."""


class _Step(Struct):
    index: int
    place: int
    opens: bool
    """It is a closed menu or tab. Anything else may show more under the mouse."""


class _Meaning(Struct):
    """How loosely a name fitted."""

    whole: str = ""
    """The field's label, if the name was only its start."""
    counted: bool = False
    column: str | None = None
    """None unless the step before the name is a text of the element's own row."""


class _Found(Struct):
    """What `findNamed` gives for one document."""

    lines: list[str]
    fit: float | None = None
    indexes: list[int] = []
    count: int = 0
    missing: str = ""
    step: _Step | None = None
    meaning: _Meaning | None = None


def purpose_of(element: Parameter) -> Purpose:
    if Mark.FIELD in element.parts and Mark.DROP in element.parts:
        return "upload"
    return next((_PURPOSES[mark] for mark in _PURPOSES if mark in element.parts), "click")


async def with_indexes(access: TabAccess, declared: Declaration, arguments: dict[str, Any]) -> dict[str, Any]:
    """An operation's arguments, with an index for each element that was given by name."""
    found = dict(arguments)
    for each in declared.parameters.marked(Mark.ELEMENT):
        if isinstance(given := arguments.get(each.name), str | Named):
            purpose = purpose_of(each)
            may_act = declared.effect == "act"
            found[each.name] = await index_named(access, given, purpose, may_act=may_act, is_saved=True)
    return found


async def index_named(
    access: TabAccess,
    target: str | Named,
    purpose: Purpose,
    *,
    may_act: bool = True,
    waits: bool = True,
    within: int | None = None,
    is_saved: bool = False,
) -> int:
    """`is_saved` is for a name that a flow holds as a target. A replay takes that strictly."""
    named = Named(name=target) if isinstance(target, str) else target
    if not (named.name.strip() or named.role):
        raise BadInput("a target needs a name or a role")
    if not (named.row.strip() if named.row is not None else not named.column):
        raise BadInput("a target's row needs some text")
    opened = 0
    while True:
        found = await search(access, named, purpose, within, is_strict=is_saved and is_replaying())
        if len(found.indexes) == 1:
            if is_saved and found.meaning:
                _note_meaning(named, found.meaning)
            return found.indexes[0]
        if found.indexes:
            raise BadInput(
                f'{found.count} elements fit {_words(named, purpose)}. Use an index, {{role, name}} or "Row > Name":'
                + "".join(f"\n{line}" for line in found.lines)
            )
        if may_act and found.step and found.step.place > opened:
            opened = found.step.place
            await (mouse.click if found.step.opens else mouse.hover)(access, found.step.index)
        elif waits and _may_yet_appear(access):
            await anyio.sleep(0.1)
        else:
            is_last = named.row is not None or found.missing == named.name.split(STEP)[-1]
            what = _words(named if is_last else Named(name=found.missing), purpose)
            nearest = "".join(f"\n{line}" for line in found.lines)
            raise NoSuchName(f"nothing fits {what}." + (nearest and f" The nearest:{nearest}"))


def _note_meaning(named: Named, meaning: _Meaning) -> None:
    *steps, last = named.name.split(STEP)
    last, meant = meaning.whole or last, structs.replace(named, counted=meaning.counted or named.counted)
    if len(steps) == 1 and meaning.column is not None and named.row is None:
        meant = structs.replace(meant, name=last, row=steps[0], column=meaning.column)
    else:
        meant = structs.replace(meant, name=STEP.join([*steps, last]))
    if meant != named and (trace := current_trace()):
        trace.stricter[named.name] = meant


def _may_yet_appear(access: TabAccess) -> bool:
    settling = access.tab.settling
    is_pending = settling.unsettled or access.tab.requests.unfinished()
    return anyio.current_time() < settling.ended_at + patience(
        PENDING_SECONDS if is_pending else APPEARING_SECONDS
    )


def _words(named: Named, purpose: Purpose) -> str:
    kind = named.role or ("field" if purpose == "fill" else "name")
    words = f"the {kind} {quoted(named.name)}" if named.name else f"the role {quoted(named.role)}"
    column = f" under {quoted(named.column)}" if named.column else ""
    return f"{words} in the row with {quoted(named.row)}{column}" if named.row else words


async def search(
    access: TabAccess, named: Named, purpose: Purpose, within: int | None, *, is_strict: bool = False
) -> _Found:
    """In the page and its approved frames. A name that holds " > " is tried whole first."""
    documents = [await access.element(within)] if within else await approved_documents(access)
    results: list[_Found] = []
    rules = {
        "isStrict": is_strict,
        "counted": named.counted,
        "inRow": bool(named.row),
        "column": named.column,
    }
    paths = [(named.row, named.name)] if named.row else [(named.name,), tuple(named.name.split(STEP))]
    for path in dict.fromkeys(paths):
        results = []
        for document in documents:
            with suppress(*(DocumentChanged, Unanswered) if document.frame.parent else ()):
                found = await document.counting(
                    "findNamed", path, named.role, purpose, within, path == paths[-1], rules
                )
                results.append(convert(found, _Found))
        if fits := [each.fit for each in results if each.fit is not None]:
            best = [each for each in results if each.fit == min(fits)]
            indexes, lines = (
                [one for each in best for one in getattr(each, part)] for part in ("indexes", "lines")
            )
            return _Found(
                lines, min(fits), indexes, sum(each.count for each in best), meaning=best[0].meaning
            )
    if not results:
        raise DocumentChanged
    return max(results, key=lambda each: (each.step is not None, bool(each.lines)))


async def approved_documents(access: TabAccess) -> list[Document]:
    """The page, and those of its frames that show and may be read without asking."""
    documents = [await access.enter()]
    for document in documents:
        if children := document.frame.children:
            with suppress(*(DocumentChanged, Unanswered) if document.frame.parent else ()):
                await document.introduce_frames()
                shown = await document.call("shownFrames")
                checked = await access.refusals([each for each in children if each.id in shown])
                documents += [inner for inner, refused in checked.values() if not refused]
    return documents
