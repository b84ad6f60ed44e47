"""The service's requests about a person: a runtime hands a tab over, and `cu watch` shows it and sends their input."""

import anyio
from msgspec import Raw, Struct

from cu_core.browser.chromium.remote_control import RemoteControl
from cu_core.browser.chromium.tab import Tab
from cu_core.browser.errors import NoSuchTab
from cu_core.browser.tabs.leases import LeaseHolder
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.errors import Refused
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.gestures import Gesture
from cu_core.ui.urls import shown_origin
from cu_core.wire.peer import Handler, parse_params

MAX_TEXT = 500
YIELD_SECONDS = 0.04
GAP_SECONDS = 0.01


class _OnTab(Struct):
    tab: str


class _Gesture(_OnTab):
    gesture: Gesture


class PersonRequests:
    """Those of one connection. A tab that it handed over is taken back when it closes."""

    def __init__(self, shared: SharedBrowser, holder: LeaseHolder) -> None:
        self.handlers: dict[str, Handler] = {
            "hand_over": self._hand_over,
            "take_back": self._take_back,
            "picture": self._picture,
            "gesture": self._gesture,
        }
        self._shared = shared
        self._holder = holder
        self._handed_over: Tab | None = None
        self._was_leased = False
        self._controls: dict[Tab, RemoteControl] = {}

    async def close(self) -> None:
        for control in self._controls.values():
            control.close()
        with anyio.CancelScope(shield=True):
            await self._take_back(Raw())

    async def _hand_over(self, params: Raw) -> object:
        """Gives the tab's site, and whether its window is on the person's own screen."""
        tab_id, shared = parse_params(params, _OnTab).tab, self._shared
        if (browser := shared.browser) is None:
            raise NoSuchTab(tab_id)
        with shared.command():
            tab = await browser.tab(tab_id)
            self._was_leased = tab_id in shared.leases.holders
            shared.leases.take(tab_id, self._holder)
            tab.keep_awake(True)
            tab.person.arrive()
            self._handed_over = tab
            if not browser.identity.headless:
                await browser.activate(tab.target_id)
        return {"name": shown_origin(tab.main.url), "is_seen": shared.clipboard is not None}, []

    async def _take_back(self, params: Raw) -> object:
        """Gives the names and values that the person's forms sent in an address."""
        tab, self._handed_over, sent = self._handed_over, None, []
        if tab:
            if not self._was_leased:  # Between turns, no turn's end would release it.
                self._shared.release(self._holder, tab.id)
            with self._shared.command():
                sent = await tab.person.leave()
        return sent, []

    async def _picture(self, params: Raw) -> object:
        control = self._control(parse_params(params, _OnTab).tab)
        picture, dialog = await self._between_operations(control), control.tab.dialog
        return {
            "picture": picture,
            "caption": mask_credentials(control.tab.main.url)[:MAX_TEXT],
            "dialog": dialog and {"type": dialog.type, "message": dialog.message[:MAX_TEXT]},
        }

    async def _gesture(self, params: Raw) -> None:
        asked = parse_params(params, _Gesture)
        control = self._control(asked.tab)
        if not control.tab.person.is_there:
            raise Refused("the agent has this tab. Take over first.")
        await control.perform(asked.gesture)

    async def _between_operations(self, control: RemoteControl) -> str | None:
        """A picture takes the browser as long as a small operation does, so it waits a little for a gap between them."""
        tab = control.tab
        with anyio.move_on_after(YIELD_SECONDS):
            while (
                self._shared.in_order[tab.id].locked() or anyio.current_time() < tab.last_used + GAP_SECONDS
            ):
                await anyio.sleep(GAP_SECONDS)
        return await control.picture()

    def _control(self, tab_id: str) -> RemoteControl:
        """Only for a tab that is in use already, so that watching wakes none."""
        browser = self._shared.browser
        if not (browser and (tab := browser.attached.get(tab_id))):
            raise NoSuchTab(tab_id)
        for closed in [each for each in self._controls if each.session.ended]:
            self._controls.pop(closed).close()
        front = tab.person.front
        return self._controls.setdefault(front, RemoteControl(front, is_headless=browser.identity.headless))
