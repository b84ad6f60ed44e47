"""Which site made a document. That site must be approved before the document is read or touched.

An http address or a `blob:` says so itself. The other kinds of document do not:

- `about:blank` has the origin of the page that can write to it. If that origin is opaque, a frame is its parent's.
- `about:srcdoc` is the parent's, since it comes from an attribute.
- `data:` and `blob:null` are the parent's if its frame element names that address. They are also the parent's if
  no other site could have sent the frame there. Otherwise it may have gone by itself, and the document is from the site
  that the frame was on before.
"""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cu_core.errors import Refused
from cu_core.ui.urls import BLANK, destination, origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.cdp import CdpSession
    from cu_core.browser.chromium.document import Document
    from cu_core.browser.chromium.frames import Frame

UNKNOWN = "unknown:"
"""In place of a site. Nobody can approve it."""


async def maker_of(document: "Document") -> str | None:
    """None for an empty tab that no site can write to. Raises if the page is of a kind that cannot be used."""
    document.refuse_if_changed()
    frame, tab = document.frame, document.frame.tab
    if document.maker is None and not (tab.dialog or tab.has_crashed):  # Either would block the calls.
        if _is_blank(frame):
            document.maker = origin_in(await document.call("origin")) or ""
            if frame.parent and not document.maker:
                await maker_of(frame.parent.document)
        elif frame.parent:
            outer = frame.parent.document
            await outer.introduce_frames()
            is_named = frame.url.startswith("about:srcdoc") or await outer.call(
                "namesAddress", frame.id, frame.url
            )
            document.maker = (
                (await maker_of(outer) or "") if is_named else frame.tab.frames.made_by(frame.url) or UNKNOWN
            )
        document.refuse_if_changed()
    maker = maker_as_known(frame)
    if maker == UNKNOWN:
        if not (frame.parent or _is_blank(frame)):
            destination(frame.url)  # It raises, and names the scheme.
        raise unknown_maker()
    return maker or None


def maker_as_known(frame: "Frame") -> str:
    """For events, which cannot wait for the page to be asked. Where in doubt, it is not the parent."""
    if maker := frame.document.maker:
        return maker
    world = frame.page_world if frame.document.maker is None and _is_blank(frame) else None
    if world and (inherited := origin_in(world["origin"])):
        return inherited
    if frame.parent and (
        _is_blank(frame) or frame.url.startswith("about:srcdoc") or frame.document.maker == ""
    ):
        return maker_as_known(frame.parent)
    if _is_blank(frame):
        return UNKNOWN if frame.tab.is_opened_by_a_page else ""
    return (frame.parent and frame.tab.frames.made_by(frame.url)) or UNKNOWN


def makers_around(frame: "Frame") -> frozenset[str]:
    """The sites of a frame and of those that it is in. All must be approved before what it says is shown."""
    return frozenset(filter(None, map(maker_as_known, frame.lineage())))


def parent_if_it_asked(frame: "Frame", session: "CdpSession") -> str | None:
    """The parent's site, if a request through this session to navigate the frame can only be the parent's or the page's.

    Chrome lets only a frame's own site, and those of the frames around it, navigate it.
    """
    around = list(frame.lineage())[1:]
    if not any(each.document.session is session for each in around):
        return None
    parent, possible = maker_as_known(around[0]), {maker_as_known(each) for each in around}
    if frame.document.session is session:
        possible |= {maker_as_known(frame), frame.last_site or parent}
    # The page's site is approved before any frame's, so it does no harm to take its document for the parent's.
    return parent if UNKNOWN not in possible and possible <= {parent, maker_as_known(around[-1])} else None


def makers_beside(page: "Frame") -> frozenset[str]:
    """The sites of all frames that may be in the page's process. Chrome reports what they ask of it as the page's own."""

    def domain(frame: "Frame") -> list[str]:
        """Frames of one site share a process, also where another site's frame stands between them."""
        return (urlsplit(maker_as_known(frame)).hostname or "").split(".")[-2:]

    frames = page.tab.frames.by_id.values()
    beside = (
        each
        for each in frames
        if each.document.session is page.document.session or domain(each) == domain(page)
    )
    return frozenset(filter(None, map(maker_as_known, beside)))


def unknown_maker() -> Refused:
    return Refused("cu cannot tell which site made that page or frame, so it cannot be used")


def _is_blank(frame: "Frame") -> bool:
    return (frame.url or BLANK).startswith((BLANK, ":"))
