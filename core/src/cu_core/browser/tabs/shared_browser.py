"""What all of the service's clients share: the one browser, the leases, and when to close."""

import os
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

import anyio
import anyio.abc

from cu_core.approvals.stores import ConversationStore
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.launch import launch
from cu_core.browser.chromium.options import AttachOptions, LaunchOptions, Options
from cu_core.browser.errors import PAGE_OUT_OF_REACH, BrowserUnavailable
from cu_core.browser.tabs.leases import LeaseHolder, Leases
from cu_core.clipboard.guard import ClipboardGuard
from cu_core.errors import CuError
from cu_core.system.launching import spoken_command
from cu_core.system.tasks import OnDemand, background

REST_SECONDS = 60
"""In the user's own browser, a tab that no agent holds may go back to sleep after this long unused."""
COPY_SECONDS = 60
"""Commands have no turns, so the user's clipboard comes back this long after a session's last action."""


class CommandSession(LeaseHolder):
    """A named session of the CLI and the HTTP API. It holds tabs only while one of its commands runs."""

    tab: str | None = None
    commands = 0
    snapshots = 0
    snapshot_tab: str | None = None
    """The tab of the session's latest snapshot, to which its refs belong."""


class SharedBrowser:
    """The service's one browser, which starts on demand, and the state that its clients share."""

    def __init__(self, tasks: anyio.abc.TaskGroup) -> None:
        self.leases = Leases()
        self.in_order: defaultdict[str, anyio.Lock] = defaultdict(lambda: anyio.Lock(fast_acquire=True))
        self.stop = anyio.Event()
        self.last_used = anyio.current_time()
        self.commands = 0
        """How many commands are running now."""
        self.stoppable: set[anyio.CancelScope] = set()
        """One for each `cu browser` command or HTTP request that is running, for `cu stop`."""
        self.idle_seconds = 0.0
        self.answers_key = f"cu browser {os.getpid()}"
        self.answers = ConversationStore(self.answers_key, os.getpid())
        """The approval answers for the CLI and the HTTP API, which last until the browser stops."""
        self.sessions: dict[str, CommandSession] = {}
        self.clipboard: ClipboardGuard | None = None
        """Set while the browser has windows on the user's own desktop."""
        self._tasks = tasks
        self._browser = OnDemand(tasks, Browser.is_alive)
        self._starting: tuple[anyio.Event, list[CuError]] | None = None

    @property
    def browser(self) -> Browser | None:
        return self._browser.current

    @property
    def is_starting(self) -> bool:
        return self._starting is not None

    @contextmanager
    def command(self) -> Iterator[None]:
        self.commands += 1
        try:
            yield
        finally:
            self.commands -= 1
            self.last_used = anyio.current_time()

    async def ensure(self, options: Options) -> Browser:
        """Return the browser, starting it if need be. Callers share one attempt, so Chrome asks for consent once."""
        if (running := self.browser) and running.identity.is_ours != isinstance(options, LaunchOptions):
            await self.make_way()
        if self.browser is None:
            if self._starting is None:
                self._starting = (anyio.Event(), [])
                # In a task of its own: a caller that gives up must not withdraw the question from the others.
                self._tasks.start_soon(self._start, options, *self._starting)
            done, failures = self._starting
            await done.wait()
            if failures:
                raise failures[0]
        if (running := self.browser) is None:
            raise BrowserUnavailable("the browser closed as soon as it had started")
        if running.identity.is_ours != isinstance(options, LaunchOptions):
            raise BrowserUnavailable(f"another agent has just started {running.identity.profile_name}")
        return running

    async def make_way(self) -> None:
        """Close the current browser so that another can be used. Raises if a tab is held or has unsaved input."""
        if running := self.browser:
            if self.leases.holders or (running.identity.is_ours and await running.has_unsaved_input()):
                raise BrowserUnavailable(
                    f"cu is using {running.identity.profile_name}, where a tab is held or has unsaved input. "
                    f"To change browsers, the user can first run: {spoken_command('browser', 'stop')}"
                )
            await self.close_browser()

    async def close_browser(self) -> None:
        """Close cu's own browser, or disconnect from the user's."""
        await self._browser.close()
        self._forget()

    def release(self, holder: LeaseHolder, tab_id: str | None = None) -> None:
        if self.clipboard and not tab_id:
            self.clipboard.end_turn_after(
                holder.key, COPY_SECONDS if isinstance(holder, CommandSession) else 0
            )
        if self.leases.release(holder, tab_id):
            self.last_used = anyio.current_time()
        for tab in self.browser.attached.values() if self.browser else ():
            if tab.is_acted_on and not self._is_held(tab.id):
                tab.set_acted_on(False)

    def is_with_a_person(self, tab_id: str) -> bool:
        tab = self.browser and self.browser.attached.get(tab_id)
        return bool(tab and tab.person.is_there)

    def _is_held(self, tab_id: str) -> bool:
        """Whether an agent holds the tab, or one that led to it."""
        opener = self.browser and self.browser.opened.get(tab_id)
        return tab_id in self.leases.holders or bool(opener and self._is_held(opener))

    async def tidy(self) -> None:
        """Give up a frozen browser, close our own once it is idle, and let the user's tabs rest."""
        browser, now, used = self.browser, anyio.current_time(), self.last_used
        if browser is None:
            if not self.is_starting:
                await self._browser.close()
        elif self.commands:
            await browser.check_pulse()
        elif any(map(self.is_with_a_person, browser.attached)):
            self.last_used = now
        elif not browser.identity.is_ours:
            for tab in browser.attached.values():
                if tab.id not in self.leases.holders and now - tab.last_used > REST_SECONDS:
                    tab.keep_awake(False)
        elif now - used > self.idle_seconds and not self.leases.holders:
            with suppress(*PAGE_OUT_OF_REACH):
                if browser.downloads.running or await browser.has_unsaved_input():
                    self.last_used = now
            if self.last_used == used and not self.commands:
                await self.close_browser()

    async def _start(self, options: Options, done: anyio.Event, failures: list[CuError]) -> None:
        try:
            await self._browser.get(partial(self._opened, options))
        except (CuError, OSError) as error:
            failures.append(error if isinstance(error, CuError) else BrowserUnavailable(str(error)))
        finally:
            self._starting = None
            done.set()

    @asynccontextmanager
    async def _opened(self, options: Options) -> AsyncIterator[Browser]:
        if isinstance(options, AttachOptions):
            from cu_core.browser.chromium.attach import attach

            opening = attach(options)
        else:
            opening, self.idle_seconds = launch(options), options.idle_seconds
        async with opening as browser, background() as tasks:
            if not browser.identity.headless and getattr(options, "is_on_users_desktop", True):
                self.clipboard = ClipboardGuard(tasks, options.environment)
            try:
                yield browser
            finally:
                self.clipboard = None
                self._forget()

    def _forget(self) -> None:
        self.answers.discard()
        self.leases.holders.clear()
        self.in_order.clear()
        for session in self.sessions.values():
            session.tab = None
