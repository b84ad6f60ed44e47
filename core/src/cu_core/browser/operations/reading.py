"""Operations that only look."""

from collections import defaultdict
from typing import Annotated, Any

from msgspec import Meta, Struct

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.tab import MAX_DIALOG_TEXT
from cu_core.browser.errors import DialogOpen, DocumentChanged, Unanswered
from cu_core.browser.notices import Notice
from cu_core.browser.operations import pdfs, tools
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import (
    Area,
    SomeText,
)
from cu_core.operations.results import Matches
from cu_core.ui.urls import BLANK
from cu_core.ui.views import OUT_OF_SIGHT, View, render_matches
from cu_core.wire.codec import encode

MAX_URL_SHOWN = 500
PDF_START = 1000
MAX_WALKS = 8
"""Each level of closed shadow roots takes another."""
_POINTER_EVENTS = frozenset({"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"})
_WHEEL_EVENTS = frozenset({"wheel", "mousewheel"})
_MOST_OWN_EVENTS = 20
"""A framework's root listens for every kind of event, which says nothing of the root itself."""
_GAPS = {
    "cut": "The page is too long, so only its start was read.",
    "pdf": "This shows a PDF. getText() reads it.",
    "rows": "A list here may draw only the rows near the screen. For the others use getTable, scroll or filter.",
    "editor": "A code editor draws only the lines near its screen. `getValue` gives them all.",
    "invisible": "What is marked invisible is not shown now. It may be left over, or appear on a scroll or a hover.",
    "canvas": "Text that is drawn on a canvas is not read. Take a screenshot.",
    "frames": "Some frames were not searched. Their lines in the tree say why.",
}
_NOTHING = "The page has no text or controls here. It may be loading, or a screenshot may show more."


class Walk(Struct):
    title: str
    position: str
    gaps: set[str]
    """Keys of `_GAPS`."""
    pieces: list[Any]
    """Runs of lines, or with `records` single lines."""
    further: list[str] = []
    """Lines that name the fields and buttons which are out of sight."""


def words_for_gaps(gaps: set[str]) -> list[str]:
    return [words for gap, words in _GAPS.items() if gap in gaps]


@operation("tab.getAXState", "read", None)
async def read(
    access: TabAccess, *, whole: bool = False, within: Area | None = None, urls: bool = False
) -> View:
    """The viewport as a tree, or what changed in it. `whole` reads the whole page, and `within` all of one part, by its
    name or heading. `urls` adds links' addresses.
    """
    return await _view(access, {"whole": whole or within is not None, "within": within, "urls": urls})


async def _view(access: TabAccess, options: Params) -> View:
    document, title, body = await access.enter(), "", ""
    if access.tab.dialog:
        footer = await access.describe_dialog()
    else:
        if options.get("within") is not None:
            document = await access.element(options["within"])
        walked = await walk(access, document, {**options, "records": False, "depth": 0})
        title, body, notes = walked.title, "\n".join(walked.pieces), words_for_gaps(walked.gaps)
        if walked.position:
            notes.append(f"Viewport only: {walked.position}.")
        notes += (f"{OUT_OF_SIGHT}{names}" for names in walked.further)
        if names := [tool["name"][:60] for _, tool in await tools.offered(access)]:
            notes.append(
                f"The page offers tools, which tools.list() describes: {encode(names[:20]).decode()}"
            )
        if not (body or notes or access.tab.main.url.startswith(BLANK)):
            notes.append(_NOTHING)
        footer = "\n".join(notes)
    url = encode(access.tab.main.url[:MAX_URL_SHOWN]).decode()
    about = f"Title: {encode(title).decode()}, URL: {url}, Profile: {access.browser.identity.whose}"
    return View(f"Browser tab: {access.tab.id}, {about}.", body, footer, options["whole"], folds=True)


@operation("tab.find", "read")
async def find(
    access: TabAccess,
    text: SomeText,
    *,
    after: Annotated[int, Meta(ge=0, le=100), "so many more lines after each"] = 0,
) -> Matches:
    """The lines of the whole page that hold some text."""
    return Matches(render_matches(await _view(access, {"whole": True, "uncut": True}), text, after))


async def records(access: TabAccess) -> list[Params]:
    """The whole page, with an object for each line and each control."""
    walked = await walk(access, await access.enter(), {"whole": True, "records": True, "depth": 0})
    for words in words_for_gaps(walked.gaps):
        access.tab.tell(Notice(words))
    return walked.pieces


async def walk(access: TabAccess, document: Document, options: Params) -> Walk:
    found = await _walk_one(document, options)
    if found.get("isPdf"):
        return await _walk_pdf(document, options, found)
    frames = access.tab.frames.by_id
    inner = await access.refusals([frames[each] for _, each, _ in found["parts"] if each in frames])
    pieces: list[Any] = []
    gaps = set(found["gaps"])
    for lines, frame_id, depth in found["parts"]:
        pieces += lines if options["records"] else [lines] if lines else []
        if frame_id not in frames or frames[frame_id] not in inner:
            continue
        child, refused = inner[frames[frame_id]]
        remark = refused and f"{refused} (not approved: using this frame asks)"
        if not refused:
            try:
                walked = await walk(access, child, {**options, "depth": depth, "within": None})
            except (DocumentChanged, Unanswered) as error:
                remark = "not answering" if isinstance(error, Unanswered) else "still loading"
            else:
                pieces[-1] = _remarked(pieces[-1], "Scroll", walked.position)
                pieces += walked.pieces
                gaps |= walked.gaps
        pieces[-1] = _remarked(pieces[-1], "Content", remark)
        if remark and options.get("uncut"):  # A search shows only some lines.
            gaps.add("frames")
    document.refuse_if_changed()
    return Walk(found["title"], found["position"], gaps, pieces, found["further"])


async def _walk_pdf(document: Document, options: Params, found: Params) -> Walk:
    """A line for each page, or unless the read is whole, for the start of the first."""
    try:
        pages = await pdfs.pages_shown(document)
    except (DocumentChanged, DialogOpen):
        raise
    except CuError as error:
        pages = [f"[{error}]"]
    texts = [f"Page {number} of {len(pages)}: {text}" for number, text in enumerate(pages, 1)]
    shown = texts if options["whole"] else [text[:PDF_START] for text in texts[:1]]
    line = {
        "index": found["top"],
        "role": "text",
        "flags": [],
        "value": "",
        "more": "",
        "depth": options["depth"],
    }
    pieces = [
        {**line, "name": text}
        if options["records"]
        else "\t" * options["depth"] + f"{found['top']} text " + "\\n".join(text.splitlines())
        for text in shown
    ]
    return Walk(found["title"], "", set() if shown == texts else {"pdf"}, pieces)


def _remarked(piece: Any, label: str, remark: str) -> Any:
    if not remark:
        return piece
    return f"{piece}, {label}: {remark}" if isinstance(piece, str) else {**piece, "value": remark}


async def _walk_one(document: Document, options: Params) -> Params:
    await document.introduce_frames()
    for attempt in range(MAX_WALKS):
        found: Params = await document.counting("read", options)
        if found.get("isPdf"):
            break
        learned = found["hasSuspects"] and await _find_closed_roots(document)
        if found["isSmall"] and not attempt:
            learned = await _find_listeners(document) or learned
        document.drop_handles()
        if not learned:
            break
    return found


async def _find_closed_roots(document: Document) -> bool:
    roots = [(node.get("shadowRoot") or {}).get("value", {}) for node in await document.nodes("takeSuspects")]
    closed = [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]
    if closed:
        await document.hand_over("addClosedRoots", closed)
    return bool(closed)


async def _find_listeners(document: Document) -> bool:
    """An element with no role is clickable if it listens for clicks, and may scroll if it listens for the wheel."""
    events: defaultdict[int, set[str]] = defaultdict(set)
    for each in await document.listeners():
        events[each.get("backendNodeId", 0)].add(each["type"])
    events.pop(0, None)
    known = document.listening
    clicked = [node for node, types in events.items() if types & _POINTER_EVENTS and node not in known]
    wheeled = [
        node
        for node, types in events.items()
        if types & _WHEEL_EVENTS and len(types) <= _MOST_OWN_EVENTS and node not in document.wheeled
    ]
    for function, nodes in (("addListening", clicked), ("addWheeled", wheeled)):
        if nodes:
            await document.hand_over(function, nodes)
    known.update(clicked)
    document.wheeled.update(wheeled)
    return bool(clicked or wheeled)


@operation("tab.info", "read", not_in_commands="`active-tab` gives the address and the title")
async def info(access: TabAccess) -> Params:
    """The page's `url` and `title`, which `tab.url()` and `tab.title()` give singly."""
    document = await access.enter()
    title = "" if access.tab.dialog else await document.call("title")
    return {"url": access.tab.main.url, "title": title, "navigations": access.tab.frames.navigations}


@operation("tab.getJsDialog", "read", None)
async def dialog(access: TabAccess) -> Params | None:
    """The open dialog as `{type, message, accept(text), dismiss()}`, or `undefined`."""
    await access.enter()
    if (shown := access.tab.dialog) is None:
        return None
    message = shown.message[:MAX_DIALOG_TEXT] if await access.may_read_dialog() else None
    return {"type": shown.type, "message": message}
