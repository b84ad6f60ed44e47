"""The service's side of one command: whose it is, its current tab, and how its sites are approved."""

import os
import re
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from cu_core.approvals.grants import Grants, rule
from cu_core.approvals.stores import lasting_store
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.options import Options
from cu_core.browser.errors import StaleIndex
from cu_core.browser.tabs.leased_tabs import LeasedTabs, Operation
from cu_core.browser.tabs.shared_browser import CommandSession, SharedBrowser
from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.settings import Settings, watch_settings
from cu_core.system.shared_files import WatchedFile
from cu_core.system.versioned_json import VersionedFile
from cu_core.wire.codec import decode
from cu_core.wire.peer import Peer, RpcError

_REF = re.compile(r"(?:@?e|ref)?([0-9]{1,15})")


class CommandSender(Struct, frozen=True):
    door: Literal["cli", "http"]
    session: str
    is_typed: bool = False
    """By a person at a terminal."""
    policy: str = ""
    """From its environment. With none, the settings file decides."""


class Refused(CuError):
    pass


@cache
def _files() -> tuple[WatchedFile[Settings], VersionedFile[Grants]]:
    return watch_settings(), lasting_store()


class CommandRequest:
    dialog_hint = "the dialog command: accept [TEXT], or dismiss"

    def __init__(
        self, shared: SharedBrowser, peer: Peer, caller: CommandSender, *, prints_text: bool
    ) -> None:
        self.shared = shared
        self.session = shared.sessions.setdefault(
            caller.session, CommandSession(f"cu browser --session {caller.session}")
        )
        self.agent = LeasedTabs(shared, self.session, self)
        self.caller = caller
        self.prints_text = prints_text
        self.site: Target | None = None
        self._peer = peer

    @property
    def current_tab(self) -> str | None:
        """Never a tab that this session did not open or switch to."""
        browser = self.shared.browser
        return self.session.tab if browser and self.session.tab in browser.known else None

    @property
    def tab(self) -> str:
        if tab := self.current_tab:
            return tab
        raise CuError("No active page")

    def index_of(self, ref: str) -> int:
        """Every tab counts from 1, so a ref from another tab's snapshot would name some element here too."""
        if not (found := _REF.fullmatch(ref)):
            raise CuError(f"{ref[:100]!r} is not a ref. A snapshot gives refs such as e12.")
        if self.session.snapshot_tab not in (None, self.tab):
            raise StaleIndex(int(found[1]))
        return int(found[1])

    async def run(self, operation: Operation, /, **arguments: object) -> Any:
        return await self.agent.run(operation, self.tab, **arguments)

    async def act(self, operation: Operation, /, **arguments: object) -> Any:
        result = await self.run(operation, **arguments)
        await self.note_dialog()
        return result

    async def note_dialog(self) -> None:
        browser, tab = self.shared.browser, self.current_tab
        if browser and tab in browser.attached and browser.attached[tab].dialog:
            async with self.agent.accessing(tab) as access:
                self.agent.notices.append(await access.describe_dialog())

    async def shown_url(self) -> str:
        """Of the current tab. Only its origin, if it has gone on to a site that is not approved."""
        browser, tab = self.shared.browser, self.current_tab
        if not (browser and tab in browser.attached):
            return ""
        async with self.agent.accessing(tab) as access:
            return await access.shown_url()

    async def call_back(self, method: str, **params: object) -> Any:
        """For what needs the caller's own environment: its display, its programs, its keys."""
        return decode(await self._peer.request(method, params))

    async def require(self, target: Target, name: str, tab: str | None) -> None:
        self.site = target
        if not self._allows(target):
            try:
                await self.call_back(
                    "ask", target=target, name=name, key=self.shared.answers_key, owner=os.getpid()
                )
            except RpcError as error:
                raise Refused(str(error)) from None

    async def granted(self, origins: list[str]) -> list[bool]:
        return [self._allows(Target("site", origin)) for origin in origins]

    async def browser_options(self) -> Options:
        options: Options = msgspec.convert(await self.call_back("options"), Options)
        return options

    async def await_consent(self, connecting: Callable[[], Awaitable[Browser]]) -> Browser:
        self._peer.notify("note", {"text": "connecting to your browser. Choose Allow if it asks."})
        return await connecting()

    def _allows(self, target: Target) -> bool:
        if self.caller.is_typed and self.shared.browser and self.shared.browser.identity.is_ours:
            return True
        settings, lasting = _files()
        policy = self.caller.policy or settings.read().policy
        return rule(target, policy, lasting.read(), self.shared.answers.read()) == "allow"
