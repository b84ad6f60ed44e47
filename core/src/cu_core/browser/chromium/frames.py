"""A tab's frames, kept up to date from events. A frame on another site has a session of its own."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from cu_core.browser.chromium.activity import top_page_script
from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.document import WORLD, Document, early_script, frame_script
from cu_core.browser.chromium.events import EventKind
from cu_core.browser.chromium.makers import maker_as_known, makers_around, makers_beside, parent_if_it_asked
from cu_core.browser.errors import DocumentChanged
from cu_core.ui.urls import BLANK, origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_SENDERS = 100


class Frame:
    """One frame of a tab, with its current document and how far that has loaded."""

    def __init__(self, tab: "Tab", frame_id: str, parent: "Frame | None", session: CdpSession) -> None:
        self.tab = tab
        self.id = frame_id
        self.parent = parent
        self.children: list[Frame] = []
        self.url = BLANK
        self.is_unreachable = False
        """It shows Chrome's error page."""
        self.document = Document(self, session)
        self.page_world: Params | None = None
        """Where the page's own scripts run."""
        self.own_world: Params | None = None
        self.last_site: str | None = None
        """Of its latest document whose maker is known. A `data:` page that it goes on to is from there."""
        self._senders: deque[tuple[str, frozenset[str]]] = deque(maxlen=MAX_SENDERS)
        self.is_detached = False
        self.is_requested = False
        """The page has asked to navigate, but the navigation has not started and may never."""
        self.is_leaving = False
        """A navigation has started, and its document has not arrived."""
        self.is_loading = False
        self.is_parsed = True

    def note_senders(self, url: str, sites: frozenset[str]) -> None:
        self._senders.append((url.partition("#")[0], sites))

    def senders(self, url: str) -> frozenset[str]:
        """The sites that lately sent it to this address. Another frame can do that, and so start a download here."""
        return frozenset().union(*(sites for each, sites in self._senders if each == url.partition("#")[0]))

    def lineage(self) -> Iterator["Frame"]:
        """Itself, then the frames around it."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def stop(self) -> None:
        self.is_requested = self.is_leaving = self.is_loading = False
        self.is_parsed = True


class Frames:
    """The tree of a tab's frames, and the CDP sessions that report on them."""

    def __init__(self, tab: "Tab", session: CdpSession, main_id: str) -> None:
        self.main = Frame(tab, main_id, None, session)
        self.by_id = {main_id: self.main}
        self.sessions: dict[str | None, CdpSession] = {}
        self.navigations = 0
        """Counts the main frame's navigations, including those within a document."""
        self.changes = 0
        """Counts every new frame and document."""
        self.started: set[Frame] = set()
        """The frames that have begun to navigate since the last action started."""
        self.recordings: list[set[Frame]] = []
        """Each gets the frames that are given a new document while it is here."""
        self._tab = tab
        self._workers: dict[str | None, CdpSession] = {}
        self._makers: dict[int, str | None] = {}
        """By the hash of an address that names no site. History can bring it back in another frame."""

    def made_by(self, url: str) -> str | None:
        return self._makers.get(hash(url))

    def running(self, session: CdpSession, world: int | None) -> Frame | None:
        """The frame whose own scripts run in this world."""
        for frame in self.by_id.values():
            if frame.document.session is session and frame.page_world and frame.page_world["id"] == world:
                return frame
        return None

    def watch(self, session: CdpSession) -> None:
        self.sessions[session.id] = session
        session.listeners.update(
            {
                "Page.frameAttached": lambda event: self._add(
                    event["frameId"], event["parentFrameId"], session
                ),
                "Page.frameDetached": self._on_detached,
                "Page.frameNavigated": partial(self._on_navigated, session),
                "Page.navigatedWithinDocument": self._on_moved_within,
                "Page.frameRequestedNavigation": partial(self._on_requested, session),
                "Page.frameStartedLoading": self._on_started,
                "Page.frameStoppedLoading": self._on_stopped,
                "Page.domContentEventFired": partial(self._on_parsed, session),
                "Page.loadEventFired": partial(self._on_loaded, session),
                "Runtime.executionContextCreated": self._on_world,
                "Target.attachedToTarget": partial(self._on_session, session),
                "Target.detachedFromTarget": self._on_session_ended,
            }
        )
        session.send("Page.enable")
        session.send(
            "Page.addScriptToEvaluateOnNewDocument",
            source=early_script(),
            worldName=WORLD,
            runImmediately=True,
        )
        session.send("Page.addScriptToEvaluateOnNewDocument", source=frame_script(), runImmediately=True)
        if session is self._tab.session:
            session.send(
                "Page.addScriptToEvaluateOnNewDocument", source=top_page_script(), runImmediately=True
            )
        self.catch_up(session)
        self._tab.watch(session)
        session.send(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,  # Or a frame could run, and move on, before cu has seen it.
            flatten=True,
            # Chrome holds workers back too, even those that the filter leaves out, so they are let in to be released.
            filter=[{"type": kind} for kind in ("iframe", "worker", "worklet")],
        )

    def catch_up(self, session: CdpSession) -> None:
        session.send_then("Page.getFrameTree", lambda reply: self._take_tree(session, reply["frameTree"]))

    def _take_tree(self, session: CdpSession, tree: Params) -> None:
        described = tree["frame"]
        frame = self._add(described["id"], described.get("parentId"), session)
        if frame and (frame.document.loader, frame.document.session) != (described["loaderId"], session):
            self._commit(frame, session, described)
        for child in tree.get("childFrames", []):
            self._take_tree(session, child)

    def _add(self, frame_id: str, parent_id: str | None, session: CdpSession) -> Frame | None:
        if frame_id not in self.by_id and (parent := self.by_id.get(parent_id or "")):
            parent.children.append(Frame(self._tab, frame_id, parent, session))
            self.by_id[frame_id] = parent.children[-1]
            self.changes += 1
        return self.by_id.get(frame_id)

    def _remove(self, frame: Frame) -> None:
        for child in list(frame.children):
            self._remove(child)
        frame.is_detached = True
        frame.stop()
        del self.by_id[frame.id]
        if frame.parent:
            frame.parent.children.remove(frame)

    def _commit(self, frame: Frame, session: CdpSession, described: Params) -> None:
        frame.url = described.get("unreachableUrl") or described["url"] + described.get("urlFragment", "")
        frame.is_unreachable = "unreachableUrl" in described
        frame.document = Document(frame, session, described["loaderId"])
        if site := origin_in(frame.url):
            frame.document.maker = frame.last_site = site
        elif frame.url.startswith(("data:", "blob:")):
            frame.last_site = self._makers.setdefault(hash(frame.url), frame.last_site)
        elif frame.parent and frame.url.startswith("about:srcdoc"):
            frame.last_site = maker_as_known(frame.parent)
        for recording in self.recordings:
            recording.add(frame)
        self.changes += 1

    def _on_navigated(self, session: CdpSession, event: Params) -> None:
        described = event["frame"]
        if not (frame := self._add(described["id"], described.get("parentId"), session)):
            return
        is_restored = event.get("type") == "BackForwardCacheRestore"
        for child in list(frame.children):
            # A restored page's frames on other sites are announced before it is.
            if not (is_restored and child.document.session is not session):
                self._remove(child)
        self._commit(frame, session, described)
        frame.stop()
        if is_restored:
            for each in self.sessions.values():
                self.catch_up(each)
        else:
            frame.is_loading, frame.is_parsed = True, False
        if frame is self.main:
            self.navigations += 1
            self._tab.on_new_page()
        self._tell("framenavigated", frame)
        self._tab.changed.notify()

    def _on_detached(self, event: Params) -> None:
        frame = self.by_id.get(event["frameId"])
        if frame and frame.parent and event.get("reason") != "swap":
            self._remove(frame)
            self._tab.changed.notify()

    def _on_moved_within(self, event: Params) -> None:
        if frame := self.by_id.get(event["frameId"]):
            frame.url, frame.is_requested = event["url"], False
            self.navigations += frame is self.main
            self._tell("framenavigated", frame)
            self._tab.changed.notify()

    def _on_requested(self, session: CdpSession, event: Params) -> None:
        if event["disposition"] == "currentTab" and (frame := self.by_id.get(event["frameId"])):
            if frame.document.session is not session:  # The event comes from the process that asked.
                asking = (each for each in self.by_id.values() if each.document.session is session)
                frame.note_senders(event["url"], makers_around(next(asking, frame)))
            elif frame is self.main and not event["url"].startswith(
                "http"
            ):  # No request will name a referrer.
                site = origin_in(event["url"])
                frame.note_senders(event["url"], frozenset({site}) if site else makers_beside(frame))
            if event["url"].startswith(("data:", "blob:")) and (site := parent_if_it_asked(frame, session)):
                self._makers.setdefault(hash(event["url"]), site)
            frame.is_requested = True
            self.started.add(frame)

    def _on_started(self, event: Params) -> None:
        if frame := self.by_id.get(event["frameId"]):
            frame.is_requested, frame.is_leaving, frame.is_loading = False, True, True
            self.started.add(frame)
            self._tab.changed.notify()

    def _on_stopped(self, event: Params) -> None:
        if frame := self.by_id.get(event["frameId"]):
            frame.is_leaving, frame.is_loading, frame.is_parsed = False, False, True
            self._tab.changed.notify()

    def _on_parsed(self, session: CdpSession, event: Params) -> None:
        if session is self._tab.session:
            self.main.is_parsed = True
            self._tell("domcontentloaded", self.main)
            self._tab.changed.notify()

    def _on_loaded(self, session: CdpSession, event: Params) -> None:
        if session is self._tab.session:
            self._tell("load", self.main)

    def _tell(self, kind: EventKind, frame: Frame) -> None:
        self._tab.events.add(kind, makers_around(frame), frame=frame.id)

    def _on_world(self, event: Params) -> None:
        world = event["context"]
        if frame := self.by_id.get(world.get("auxData", {}).get("frameId", "")):
            if world["auxData"].get("isDefault"):
                frame.page_world = world
            elif world["name"] == WORLD:
                frame.own_world = world

    def _on_session(self, parent: CdpSession, event: Params) -> None:
        session, target = parent.connection.session(event["sessionId"]), event["targetInfo"]
        if target["type"] != "iframe":
            session.send_then(
                "Runtime.runIfWaitingForDebugger",
                lambda _: parent.send("Target.detachFromTarget", sessionId=session.id),
            )
            self._workers[session.id] = session
            return
        if frame := self._add(target["targetId"], target.get("parentFrameId"), session):
            # Use the target's address until the frame's own session reports its document.
            self._commit(frame, session, {"url": target["url"] or BLANK, "loaderId": ""})
        self.watch(session)
        if event["waitingForDebugger"]:
            session.send("Runtime.runIfWaitingForDebugger")
        else:  # Its loading may have ended before this session could hear of it.
            session.send_then(
                "Page.getLayoutMetrics", lambda _: self._on_stopped({"frameId": target["targetId"]})
            )

    def _on_session_ended(self, event: Params) -> None:
        if session := self.sessions.pop(event["sessionId"], None) or self._workers.pop(
            event["sessionId"], None
        ):
            session.end(DocumentChanged())
