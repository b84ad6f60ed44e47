"""Calls into the scripts of `page/activity`, which run among the page's own. Their answers are only hints."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from cu_core.browser.errors import PAGE_OUT_OF_REACH, Unanswered
from cu_core.system.js_modules import join_modules

if TYPE_CHECKING:
    from cu_core.browser.chromium.document import Document

ANSWER_SECONDS = 1
_SCRIPTS = ("causes", "replies", "lasting", "looks", "quiet")
_NAME = f"_{os.urandom(6).hex()}"


class PageActivity(Struct, frozen=True):
    """What a page was doing when a wait for it ended."""

    pending: Literal["", "timer", "reply", "animation", "busy", "blank", "script"] = ""
    stuck: Literal["", "busy", "blank"] = ""
    """What it was no use to wait for any longer."""


@cache
def _installer() -> str:
    source = join_modules(Path(__file__).parent / "page" / "activity" / f"{name}.js" for name in _SCRIPTS)
    made = f'(() => {{"use strict"; {source}; return activity; }})()'
    return f"if (!window.{_NAME}) Object.defineProperty(window, '{_NAME}', {{value: {made}}});"


def top_page_script() -> str:
    """Runs before a page's own scripts, which may keep their own copy of a timer function. A frame is left alone
    until it is acted on.
    """
    return f"if (window === top) {{ {_installer()} }}"


def begin(document: "Document") -> None:
    _send(document, f"{_installer() if document.frame.parent else ''} window.{_NAME}?.begin()")


def end(document: "Document") -> None:
    _send(document, f"window.{_NAME}?.end()")


async def until_quiet(document: "Document", seconds: float, *, has_response: bool) -> PageActivity:
    try:
        found = await _call(document, f"quiet({seconds * 1000:.0f}, {str(has_response).lower()})", seconds)
        return msgspec.convert(found or {}, PageActivity)
    except Unanswered:
        return PageActivity("script")
    except (*PAGE_OUT_OF_REACH, msgspec.ValidationError):
        return PageActivity()


def trace_changes(document: "Document") -> None:
    _send(document, f"window.{_NAME}?.traceChanges()")


async def has_lasting_change(document: "Document") -> bool:
    """Since `trace_changes`, and not counting what the page does anyway."""
    try:
        return await _call(document, "hasLastingChange()", 0) is not False
    except PAGE_OUT_OF_REACH:
        return True


async def keep_pace(document: "Document") -> None:
    try:
        await _call(document, "keepPace()", 0)
    except PAGE_OUT_OF_REACH:
        return  # Whatever happened to the page, the next key's own checks report it.


def _send(document: "Document", expression: str) -> None:
    if document.is_current and (world := document.frame.page_world) and not document.session.ended:
        where = world["uniqueId"]
        document.session.send("Runtime.evaluate", expression=expression, uniqueContextId=where, silent=True)


async def _call(document: "Document", call: str, seconds: float) -> object:
    if not (document.is_current and (world := document.frame.page_world)) or document.frame.tab.dialog:
        return None
    reply = await document.session.call(
        "Runtime.evaluate",
        seconds + ANSWER_SECONDS,
        expression=f"window.{_NAME}?.{call}",
        uniqueContextId=world["uniqueId"],
        awaitPromise=True,
        returnByValue=True,
        silent=True,
    )
    return reply["result"].get("value")
