"""Which window an app's handle stands for at the moment: its own, or a dialog in front of that."""

import itertools
from collections.abc import Callable, Sequence

import anyio

from cu_core.desktop.engine import Engine, Window
from cu_core.errors import Gone
from cu_core.system.processes import ProcessId

SUCCESSOR_SECONDS = 15
IDLE_LOOKS = 10
"""An app that is at rest this many times in a row is opening nothing."""


class HandleClosed(Gone):
    """The window that a handle was made for has closed."""

    def __init__(self, window: Window) -> None:
        ending = "" if ProcessId.of(window.pid) else ", and its app has quit or crashed"
        super().__init__(
            f"window {window.id} has closed{ending}. cua.listWindows() shows those that are open."
        )


class FrontFinder:
    """Follows modal dialogs, and those that the agent's actions open, also in the app's helper processes."""

    def __init__(self, engine: Engine, window: Window, vet: Callable[[Window], None]) -> None:
        self.window = window
        self.others: list[Window] = []
        """The app's other windows."""
        self.following_until = 0.0
        """A dialog that opens before this time is taken to be the agent's."""
        self.awaits_document = False
        """The window is a question that the app asks before it opens a file. The file's window takes its place."""
        self._engine = engine
        self._vet = vet
        self._openings: dict[int, int] = {}
        self._numbers = itertools.count()
        self._opened: set[int] = set()

    def leave_dialogs(self) -> None:
        """Go back to the window itself, unless a modal dialog is in the way."""
        self._opened.clear()

    def opening_of(self, front: Window) -> int:
        """A number for the window, which is new each time that it opens."""
        return self._openings[front.id]

    async def find(self) -> Window:
        windows = await self._engine.windows(self.window.pid)
        own = next(
            (each for each in windows if (each.id, each.app) == (self.window.id, self.window.app)), None
        )
        if own is None:
            self.window = await self._successor()
            return await self.find()
        self.window = own
        if anyio.current_time() < self.following_until:
            dialogs = {each.id for each in windows if each.owner or each.is_dialog or each.pid != own.pid}
            self._opened |= dialogs - self._openings.keys()
        self._openings = {each.id: self._openings.get(each.id, next(self._numbers)) for each in windows}
        self._opened &= self._openings.keys()
        chain = self._chain([each for each in windows if each.is_modal or each.id in self._opened])
        self.others = [each for each in windows if each not in chain and each.app == own.app]
        self._vet(chain[-1])
        return chain[-1]

    def _chain(self, dialogs: Sequence[Window]) -> list[Window]:
        """The window, its dialog, that dialog's dialog and so on. A helper's come last, since the app waits for it."""
        chain = [self.window]
        while True:
            front, left = chain[-1], [each for each in dialogs if each not in chain]
            owned = [each for each in left if each.pid == front.pid and self._comes_after(each, chain)]
            of_helpers = [each for each in left if each.pid not in {passed.pid for passed in chain}]
            if not (owned or of_helpers):
                return chain
            chain.append((owned or of_helpers)[0])

    def _comes_after(self, dialog: Window, chain: Sequence[Window]) -> bool:
        """A modal dialog also blocks the dialogs that were open before it, even one that is drawn over it."""
        front = chain[-1]
        is_newer = self._openings[dialog.id] > self._openings[front.id]
        if dialog.owner is None:
            return dialog.is_modal or is_newer or not front.is_modal
        is_beside = dialog.owner in (each.id for each in chain)
        return dialog.owner == front.id or (is_beside and dialog.is_modal and is_newer)

    async def _successor(self) -> Window:
        with anyio.move_on_after(SUCCESSOR_SECONDS if self.awaits_document else 0):
            idle = 0
            while idle < IDLE_LOOKS:
                await anyio.sleep(0.1)
                idle = 0 if await self._engine.wait_while_busy(self.window, 0.5) else idle + 1
                for each in await self._engine.windows(self.window.pid):
                    if each.id not in self._openings and each.app == self.window.app and not each.owner:
                        self.awaits_document = each.is_dialog
                        return each
        self.awaits_document = False
        raise HandleClosed(self.window)
