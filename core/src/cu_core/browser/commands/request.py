"""The service's side of one command: whose it is, its current tab, and how its sites are approved."""

import os
import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import cache
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import msgspec
from msgspec import Struct

from cu_core.approvals.grants import Grants, rule
from cu_core.approvals.stores import lasting_store
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.options import Options
from cu_core.browser.errors import DialogOpen, StaleIndex
from cu_core.browser.notices import Notice
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.leased_tabs import LeasedTabs
from cu_core.browser.tabs.shared_browser import CommandSession, SharedBrowser
from cu_core.contract.approval import Target
from cu_core.contract.operation import Operation
from cu_core.errors import CuError
from cu_core.operations.declaration import Declaration, declaration_of
from cu_core.operations.reporting import OperationReport, site_at
from cu_core.operations.revoking import ending_on_revoke
from cu_core.settings import Settings, watch_settings
from cu_core.system.shared_files import WatchedFile
from cu_core.system.versioned_json import VersionedFile
from cu_core.wire.codec import decode
from cu_core.wire.peer import Peer

_REF = re.compile(r"(?:@?e|ref)?([0-9]{1,15})")


P = ParamSpec("P")
T = TypeVar("T")


class CommandSender(Struct, frozen=True):
    interface: Literal["cli", "http"]
    session: str
    is_typed: bool = False
    """By a person at a terminal."""
    policy: str = ""
    """From its environment. With none, the settings file decides."""
    watches_operations: bool = False
    """Whether one of its plugins has an operation hook."""


@cache
def _files() -> tuple[WatchedFile[Settings], VersionedFile[Grants]]:
    return watch_settings(), lasting_store()


class CommandRequest:
    """One `cu browser` command or HTTP request, while the service carries it out."""

    dialog_hint = "the dialog command: accept [TEXT], or dismiss"

    def __init__(
        self, shared: SharedBrowser, peer: Peer, sender: CommandSender, operation: str, *, prints_text: bool
    ) -> None:
        self.shared = shared
        self.session = shared.sessions.setdefault(
            sender.session, CommandSession(f"cu browser --session {sender.session}")
        )
        self.tabs = LeasedTabs(shared, self.session, self)
        self.sender = sender
        self.operation = operation
        self.prints_text = prints_text
        self.site: Target | None = None
        self._peer = peer
        self._standing: list[Target] = []
        self._reports: list[OperationReport] = []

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

    def element_meant(self, ref: str) -> int | str:
        """A ref's index. Anything else is a name."""
        if not (found := _REF.fullmatch(ref)):
            return ref
        # Every tab counts from 1, so a ref from another tab's snapshot would name some element here too.
        if self.session.snapshot_tab not in (None, self.tab):
            raise StaleIndex(int(found[1]))
        return int(found[1])

    async def run(
        self,
        function: Callable[Concatenate[TabAccess, P], Awaitable[T]],
        /,
        *arguments: P.args,
        **options: P.kwargs,
    ) -> T:
        """Run a function on the current tab. One that is not declared as an operation counts as a read."""
        declared, tab = declaration_of(function), self.tab
        is_another = declared and declared.name != self.operation
        async with await self.reported(declared, tab) if declared and is_another else nullcontext():
            effect = declared.effect if declared else "read"
            with ending_on_revoke(lambda: self._standing, self._allows_each):
                return await self.tabs.run(
                    tab, effect, lambda access: function(access, *arguments, **options)
                )

    async def reported(
        self, declared: Declaration, tab: str | None, url: str = ""
    ) -> AbstractAsyncContextManager[None]:
        """The block in which to run an operation, so that the sender's plugins hear of it and can refuse it."""
        if (
            not self.sender.watches_operations or declared.name == "browser.stop"
        ):  # The user can always stop it.
            return nullcontext()
        target = site_at(url) if url or not tab else await self.tabs.site_of(tab)
        return OperationReport(
            Operation(declared.name, declared.effect, target, tab), self._peer.request
        ).running(self._reports)

    def tell(self, text: str) -> None:
        self.tabs.notices.append(Notice(text))

    async def look_after_action(self, *, must_have_left: bool = False) -> str:
        """Tell of any dialog, and return the current tab's address: only its origin, if that is not approved."""
        browser, tab = self.shared.browser, self.current_tab
        if not (browser and tab in browser.attached):
            return ""
        async with self.tabs.accessing(tab) as access:
            if access.tab.dialog and must_have_left and access.tab.dialog.type == "beforeunload":
                raise DialogOpen
            if access.tab.dialog:
                self.tell(await access.describe_dialog())
            return await access.shown_url()

    async def call_back(self, method: str, **params: object) -> Any:
        """Have the sender run a function of `clients/callbacks.py`, since it has the user's display, plugins and keys."""
        return decode(await self._peer.request(method, params))

    async def require(self, target: Target, name: str, tab: str | None) -> None:
        self.site = target
        for report in self._reports if target.kind == "site" else ():
            await report.start(target)
        if not self._allows(target):
            await self.call_back(
                "ask", target=target, name=name, key=self.shared.answers_key, owner=os.getpid()
            )
        if self._allows(target):  # It may have been allowed for this once.
            self._standing.append(target)

    async def granted(self, origins: list[str]) -> list[bool]:
        return await self._allows_each([Target("site", origin) for origin in origins])

    async def _allows_each(self, targets: list[Target]) -> list[bool]:
        return list(map(self._allows, targets))

    async def browser_options(self) -> Options:
        options: Options = msgspec.convert(await self.call_back("options"), Options)
        return options

    async def await_consent(self, connecting: Callable[[], Awaitable[Browser]]) -> Browser:
        self._peer.notify("note", {"text": "connecting to your browser. Choose Allow if it asks."})
        return await connecting()

    def _allows(self, target: Target) -> bool:
        if self.sender.is_typed and self.shared.browser and self.shared.browser.identity.is_ours:
            return True
        settings, lasting = _files()
        policy = self.sender.policy or settings.read().policy
        return rule(target, policy, lasting.read(), self.shared.answers.read()) == "allow"
