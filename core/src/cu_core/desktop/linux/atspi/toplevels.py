"""An app's top-level elements, which are its windows and popups as AT-SPI knows them."""

import asyncio
import zlib
from contextlib import suppress

from cu_core.desktop.engine import Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi.constants import ROOT, Ref, State
from cu_core.desktop.linux.atspi.element import ElementFacts
from cu_core.desktop.linux.atspi.proxy import AppProxy, MalformedReply
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.walker import TreeWalker
from cu_core.desktop.linux.waiting import AppNotResponding

LISTING_SECONDS = 1
_POPUPS = frozenset({"window", "popup menu", "menu", "list", "panel", "filler"})


async def visible_toplevels(proxy: AppProxy, walker: TreeWalker) -> dict[Ref, ElementFacts]:
    listed = await proxy.children((proxy.name, ROOT))
    found = {ref: await walker.facts(ref, State.VISIBLE) for ref in listed}
    return {ref: facts for ref, facts in found.items() if facts and facts.role != "tool tip"}


def is_popup(facts: ElementFacts) -> bool:
    return facts.role == "popup menu" or (facts.role in _POPUPS and not facts.name)


class ToplevelLister:
    """Lists windows by asking every app, for a display system that has no list of its own."""

    def __init__(self, atspi: AtspiSession, identities: Identities) -> None:
        self._atspi = atspi
        self._identities = identities
        self._last_listed: dict[AppProxy, list[Window]] = {}

    async def windows(self, pid: int | None) -> list[Window]:
        """An app that does not answer in time is listed with the windows that it last had."""
        bus = await self._atspi.bus()
        proxies = [
            proxy
            for proxy in (await bus.apps() if bus else [])
            if pid in (None, proxy.pid, self._identities.host_of(proxy.pid))
        ]

        async def ask(proxy: AppProxy) -> list[Window]:
            with suppress(AppNotResponding, MalformedReply), proxy.responding(LISTING_SECONDS):
                found = await self._windows_of(proxy)
                if not proxy.is_silent:
                    self._last_listed[proxy] = found
            return self._last_listed.get(proxy, [])

        return [window for found in await asyncio.gather(*map(ask, proxies)) for window in found]

    async def _windows_of(self, proxy: AppProxy) -> list[Window]:
        app = self._identities.of(proxy.pid)
        await proxy.learn_toolkit()
        walker, windows = TreeWalker(proxy, self._atspi.memory(proxy)), []
        for ref, facts in (await visible_toplevels(proxy, walker)).items():
            if app and not is_popup(facts):
                window_id = zlib.crc32(" ".join(ref).encode())
                is_modal = bool(facts.state & State.MODAL)
                window = Window(window_id, proxy.pid, facts.name, app, None, is_modal, facts.role != "frame")
                self._atspi.set_frame(window, proxy, ref)
                windows.append(window)
        return windows[::-1]
