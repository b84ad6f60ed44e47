"""Sets a date field that a page draws for itself: by typing as the field writes dates, or else in its calendar."""

import re
from contextlib import suppress
from datetime import date

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, PageRefusal
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations.entering import quoted, read_back
from cu_core.browser.operations.filling import replace_text
from cu_core.browser.operations.mouse import click_in_action
from cu_core.browser.tabs.access import TabAccess

MAX_TURNS = 1500
_PATTERN = re.compile(r"(?i)(?:(?:d{1,2}|tt|m{1,2}|y{4}|y{2}|j{4}|a{4})(?:[-./ ]+|$)){3}")


def date_in(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    return None


def written_like(day: date, pattern: str) -> str:
    """By a placeholder such as `DD/MM/YYYY`. With any other, as ISO writes it."""
    if not _PATTERN.fullmatch(pattern := pattern.strip()):
        return day.isoformat()
    parts = {"d": day.day, "t": day.day, "m": day.month}

    def part(found: re.Match[str]) -> str:
        return f"{parts.get(found[0][0].lower(), day.year % 10 ** len(found[0])):0{len(found[0])}}"

    return re.sub(r"(?i)[a-z]+", part, pattern)


def shows_date(text: str, day: date, month_names: list[str]) -> bool:
    """In any order, since nothing says which the field uses."""
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    named = bool(set(re.findall(r"[^\W\d]+", text.lower())) & set(month_names))
    year = day.year if day.year in numbers else day.year % 100
    wanted = [year, day.day, *([] if named else [day.month])]
    return all(numbers.count(each) >= wanted.count(each) for each in wanted)


async def set_date(access: TabAccess, document: Document, index: int, day: date) -> None:
    hint = await document.call("dateHint", index)
    names = (await document.call("monthNames"))[day.month - 1]
    text = written_like(day, hint["pattern"])
    if hint["isTyped"]:
        await replace_text(access, document, index, text)
        # With no pattern to go by, a calendar leaves no doubt of how the field writes dates.
        if _PATTERN.fullmatch(hint["pattern"].strip()) or not await document.call("isCalendarShown"):
            await document.call("leaveField")
            held = await read_back(access, document)
            if held is None or held.text is None or held.text == text:
                return
    if not (await _pick_in_calendar(access, document, index, day) or hint["isTyped"]):
        raise PageRefusal(f"element {index} cannot be typed in, and opened no calendar")
    typed = await document.call("dateShown", index)
    if not shows_date(typed, day, names):
        raise PageRefusal(f"element {index} did not keep the date: it now holds {quoted(typed)}")
    if typed != day.isoformat():
        access.tab.tell(ValueNotice(f"The page formatted the date: element {index} holds {quoted(typed)}."))


async def _pick_in_calendar(access: TabAccess, document: Document, index: int, day: date) -> bool:
    """Returns whether the field has one. How far each of its buttons turns it is learned by pressing them."""

    async def click(element: int) -> None:
        await click_in_action(access, element)
        await access.tab.settling.wait(afresh=True)

    if not await document.call("isCalendarShown"):
        await click(index)
    strides: dict[tuple[bool, int], int] = {}
    step = await document.counting("calendarStep", day.year, day.month, day.day)
    for _ in range(MAX_TURNS):
        if step is None or not (away := step["away"]):
            break
        keys = [(away > 0, place) for place in range(len(step["turners"]))]
        useful = [key for key in keys if 0 < strides.get(key, 0) <= abs(away)]
        untried = [key for key in keys if key not in strides]
        if not (useful or untried):
            raise PageRefusal(f"the calendar of element {index} cannot be turned to {day:%B %Y}")
        key = (
            untried[-1]
            if untried and (abs(away) >= 12 or not useful)
            else max(useful, key=strides.__getitem__)
        )
        await click(step["turners"][key[1]])
        step = await document.counting("calendarStep", day.year, day.month, day.day)
        if step and (step["away"] or key not in strides):
            strides[key] = (away - step["away"]) * (1 if away > 0 else -1)
    if step is None:
        return False
    if step.get("day") is None:
        raise PageRefusal(f"the calendar of element {index} does not offer {day.isoformat()}")
    await click(step["day"])
    with suppress(DocumentChanged):
        if await document.call("isCalendarShown"):
            await document.call("leaveList")
            await access.tab.settling.wait(afresh=True)
    return True
