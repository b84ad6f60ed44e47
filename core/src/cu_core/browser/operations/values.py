"""Operations that give a field or a whole form its values, whatever kind of widget each field is."""

from contextlib import suppress
from typing import Annotated

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DialogOpen, DocumentChanged, PageRefusal, StaleIndex
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations import choosing, dates, editors, filling, sliders
from cu_core.browser.operations.describing import note_aim, note_if_secret
from cu_core.browser.operations.entering import press_chord, quoted
from cu_core.browser.operations.mouse import click_in_action
from cu_core.browser.operations.naming import NoSuchName, index_named
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput, CuError
from cu_core.flows.trace import note_field_set
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Field, Filled, Mark, Text
from cu_core.ui.formatting import means_the_same
from cu_core.ui.keys import Chord

Value = Text | bool | int | float | list[str | int | float]
_STATES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_RETURN = Chord((), "Return")


@operation(
    "tab.setValue", "act", Command("type", route="act", fields={"value": "text"}, says="typed into {ref}")
)
async def set_value(
    access: TabAccess,
    index: Field,
    value: Value,
    *,
    submit: Annotated[bool, "then press Enter"] = False,
    pick: Annotated[bool, Mark.JS_ONLY] = True,
) -> None:
    """Replace the text of a field, a code editor or a grid's cell, commit it, and read it back. It also sets check
    boxes, dates and sliders, and picks an option, or several from an array. In a cell, `pick: false` only types
    the text in.
    """
    async with access.acting():
        await _set(access, await access.element(index), index, value, commits=not submit, picks=pick)
    if submit:
        async with access.acting():
            document = await access.enter(access.acted_on)
            await document.call("returnToField", True)
            await press_chord(access, None, _RETURN)


@operation("tab.fill", "act", not_in_commands="`type` sets one field, by its ref or its label")
async def fill(access: TabAccess, values: dict[Filled, Value]) -> None:
    """Set several fields by their labels or indexes, in order, as `setValue` does."""
    held: dict[str, tuple[int, str | None]] = {}
    for done, (name, value) in enumerate(values.items()):
        try:
            if name.isdecimal():
                index = await _numbered(access, name)
            else:
                index = await index_named(access, name, "fill", is_saved=True)
            if name == str(index):
                await note_aim(access, index, "fill")
            await note_if_secret(access, index)
            await set_value(access, index, value)
            note_field_set(name)
        except CuError as error:
            error.args = (f"at {quoted(name)}, with {done} of {len(values)} fields set: {error}",)
            raise
        if done < len(values) - 1:
            held[name] = (index, await _held_by(access, index, value))
    for name, (index, before) in held.items():
        now = await _held_by(access, index, values[name]) if before is not None else None
        if (
            before is not None
            and now is not None
            and now != before
            and not (before and means_the_same(before, now))
        ):
            raise CuError(
                f"the page changed {quoted(name)} to {quoted(now)} as later fields were set. Set it again."
            )


async def _numbered(access: TabAccess, key: str) -> int:
    """A key of digits is an index, or a label such as a year."""
    try:
        labelled = await index_named(access, key, "fill", waits=False)
    except NoSuchName:
        return int(key)
    if labelled != int(key) and await _held_by(access, int(key), "") is not None:
        raise BadInput(f"that is both an index and the label of element {labelled}. Use setValue.")
    return labelled


async def _held_by(access: TabAccess, index: int, value: Value) -> str | None:
    with suppress(
        DocumentChanged, StaleIndex, PageRefusal, DialogOpen
    ):  # A later field may take an earlier one away.
        held: str | None = await (await access.element(index)).call(
            "heldBy", index, value if isinstance(value, str) else ""
        )
        return held
    return None


@operation(
    "tab.selectOption",
    "act",
    Command("select", route="act", says="selected {result} in {ref}", gives="selected"),
)
async def select_option(access: TabAccess, index: Field, values: list[str | Params]) -> list[str]:
    """Pick a `<select>`'s options by label or value, and return the values that it then holds."""
    chosen: list[str] = []
    async with access.acting():
        await choosing.select(access, await access.element(index), index, values, chosen)
    return chosen


async def _set(
    access: TabAccess,
    document: Document,
    index: int,
    value: Value,
    *,
    commits: bool = True,
    picks: bool = True,
) -> None:
    await document.introduce_frames()
    shape, index = await document.counting("shapeOfField", index) if picks else ("field", index)
    texts = [_as_text(each) for each in (value if isinstance(value, list) else [value])]
    day = dates.date_in(texts[0]) if picks and isinstance(value, str) else None
    if shape == "toggle":
        await _set_toggle(access, document, index, value)
    elif shape == "ticks":
        await _set_ticks(access, document, index, texts)
    elif shape == "cell":
        await _set_cell(access, document, index, value)
    elif day and (parts := await document.counting("dateParts", index)):
        await _set_date_parts(access, document, parts, (day.year, day.month, day.day))
    elif isinstance(value, list):
        await _set_several(access, document, index, shape, texts)
    elif shape == "group":
        raise BadInput(
            f"that is a group of several fields, of which element {index} is the first. Name one of them."
        )
    else:
        kind = "list" if shape == "opener" else await document.call("kindOfField", index)
        if (
            day
            and kind in ("text", "passing text", "list", "combobox")
            and await document.call("mayHaveCalendar", index)
        ):
            await dates.set_date(access, document, index, day)
        else:
            await _set_one(access, document, index, kind, texts[0], commits=commits, picks=picks)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


async def _set_one(
    access: TabAccess, document: Document, index: int, kind: str, text: str, *, commits: bool, picks: bool
) -> None:
    match kind:
        case "select":
            await choosing.select(access, document, index, [text])
        case "list":
            await choosing.DrawnList(access, document, index).pick(text)
        case "combobox" if picks and text:
            await choosing.DrawnList(access, document, index).type_and_pick(text)
        case "slider":
            await sliders.slide(access, document, index, text)
        case "editor":
            await editors.replace_text(access, document, index, text)
        case "picker":
            await filling.set_directly(access, document, index, text)
        case _:
            await filling.fill(access, document, index, text, commits=commits, may_leave=kind == "text")


async def _set_several(
    access: TabAccess, document: Document, index: int, shape: str, texts: list[str]
) -> None:
    kind = "list" if shape == "opener" else await document.call("kindOfField", index)
    if kind == "select":
        await choosing.select(access, document, index, texts)
    elif kind in ("list", "combobox"):
        await choosing.DrawnList(access, document, index).pick_all(texts)
    elif ends := await document.counting("fieldsTaking", index, len(texts)):
        await _set_ends(access, document, kind, list(zip(ends, texts, strict=True)))
    else:
        raise BadInput(f"element {index} takes one value, not an array")


async def _set_ends(access: TabAccess, document: Document, kind: str, ends: list[tuple[int, str]]) -> None:
    if kind == "slider":  # One handle cannot pass the other.
        is_rising = await document.call("wouldPass", ends[1][0], ends[0][1])
        for index, text in reversed(ends) if is_rising else ends:
            await _set(access, document, index, text)
        return
    # A range is committed as a whole, so no end is left before the other has its text.
    for index, text in ends:
        await filling.replace_text(access, document, index, text)
    await document.call("leaveField")
    await access.tab.settling.wait(afresh=True)
    for index, text in ends:
        if not means_the_same(text, held := await document.call("plainValue", index)):
            raise PageRefusal(f"element {index} did not keep the value: it now holds {quoted(held)}")


async def _set_date_parts(
    access: TabAccess, document: Document, parts: list[int], numbers: tuple[int, ...]
) -> None:
    for index, number in zip(parts, numbers, strict=True):
        if await document.call("isSpinner", index):
            await sliders.type_number(access, document, index, number)
        elif await document.call("kindOfField", index) == "select":
            await choosing.select(
                access, document, index, [await document.call("optionForNumber", index, number)]
            )
        else:
            await _set(access, document, index, number)


async def _set_toggle(access: TabAccess, document: Document, index: int, value: Value) -> None:
    wanted = value if isinstance(value, bool) else _STATES.get(str(value).lower())
    if wanted is None:
        raise BadInput(f"element {index} is a check box or the like, which takes true or false")
    for _ in range(2):  # From half on, one click may lead to either state.
        if (state := await document.call("toggleState", index)) == wanted:
            return
        await click_in_action(access, index)
        await access.tab.settling.wait(afresh=True)
        if state is not None:
            break
    with suppress(DocumentChanged, StaleIndex):  # A task that is ticked off may leave its list.
        if await document.call("toggleState", index) != wanted:
            raise PageRefusal(f"element {index} was clicked, but is still {'off' if wanted else 'on'}")


async def _set_ticks(access: TabAccess, document: Document, index: int, labels: list[str]) -> None:
    """A group ends with these ticked and no others. One whose labels are all alike, as stars are, takes a number."""
    ticks = await document.counting("ticksIn", index)
    if len({each["name"] for each in ticks}) == 1 and len(labels) == 1 and labels[0].isdecimal():
        if not 1 <= int(labels[0]) <= len(ticks):
            raise BadInput(f"element {index} takes a number from 1 to {len(ticks)}")
        await _set_toggle(access, document, ticks[int(labels[0]) - 1]["index"], True)
        return
    wanted = [await index_named(access, label, "fill", within=index) for label in labels]
    if ticks[0]["isRadio"] and len(wanted) != 1:
        raise BadInput(f"element {index} takes one of its {len(ticks)} choices")
    for each in ticks:
        if each["index"] in wanted or not each["isRadio"]:
            await _set_toggle(access, document, each["index"], each["index"] in wanted)


async def _set_cell(access: TabAccess, document: Document, index: int, value: Value) -> None:
    await document.call("beginCell", index)
    await click_in_action(access, index, count=2)
    await access.tab.settling.wait(afresh=True)
    if (editor := await document.counting("cellEditor")) is None:
        raise PageRefusal(f"element {index} is a cell that opened no editor on a double click")
    await _set(access, document, editor, value, commits=False)
    if await document.counting("cellEditor") is not None:
        await press_chord(access, None, _RETURN)
        await access.tab.settling.wait(afresh=True)
    if (shown := await document.call("cellShows")) is None:
        access.tab.tell(ValueNotice(f"The grid drew element {index} again, so it was not read back."))
    elif not isinstance(value, list) and not means_the_same(_as_text(value), shown):
        raise PageRefusal(f"element {index} did not keep the value: it now shows {quoted(shown)}")
