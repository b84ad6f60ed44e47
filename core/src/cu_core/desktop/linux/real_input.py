"""What real key and pointer input does alike on every display system: drags, hovers, and tidying up after a turn."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

import anyio

from cu_core.desktop.engine import FocusNotice, Window
from cu_core.desktop.linux.borrowing import FocusBorrower
from cu_core.desktop.linux.display import DisplayInput, PixelBox, ScreenDrag, ScreenPoint
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, Modifier

MAX_KEYS = 10_000
KEYS_AT_ONCE = 40
USER_SECONDS = 2
"""How long to wait for the user to release a key or a button."""
DRAG_STEPS = 12
DRAG_START_PIXELS = 24
"""Far enough for any toolkit to begin a drag."""
MAX_MENU_LEVELS = 4
POINTER_MOVED = FocusNotice("The pointer was moved for this input, and put back.")
POINTER_RESTS = FocusNotice(
    "A hover keeps the user's pointer and focus until the next input, or the end of the turn."
)
NOT_ON_WINDOW = "that point is off the screen or under another app's window, so no input was sent"
NOT_DROPPED = "the end of the drag is under another window, so nothing was dropped"
RELEASED_EARLY = "the window lost the focus, so the key was released early"


class RealInput(DisplayInput):
    """A subclass sends the events. Its `_move` takes the screen's own points, which may not be those of an app."""

    def __init__(self, focus: FocusBorrower, notes: list[str]) -> None:
        self._borrower = focus
        self._notes = notes
        self._resting: tuple[ScreenPoint, ScreenPoint | None] | None = None
        """After a hover: where the pointer was left, and where it came from."""

    @abstractmethod
    def _in_use(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Call `_await_free_hands`, and borrow the focus. Afterwards, release all that was pressed."""

    @abstractmethod
    async def _is_user_pressing(self) -> bool: ...

    @abstractmethod
    async def _await_effect(self, window: Window) -> None:
        """Wait until the app has handled what was sent."""

    @abstractmethod
    async def _pointer(self) -> ScreenPoint | None: ...

    @abstractmethod
    async def _move(self, place: ScreenPoint) -> None: ...

    @abstractmethod
    async def _aim(self, window: Window, point: ScreenPoint) -> ScreenPoint:
        """Put the pointer at the point, which must be the window's. Return its place on the screen."""

    @abstractmethod
    async def _area(self, window: Window) -> PixelBox:
        """Where the window is on the screen."""

    @abstractmethod
    async def _press_modifiers(self, modifiers: Sequence[Modifier]) -> None: ...

    @abstractmethod
    async def _pick_up(self, window: Window, drag: ScreenDrag) -> tuple[ScreenPoint, ScreenPoint]:
        """Press the button, with the modifiers unless the drag carries. Return the places of both ends on the screen."""

    @abstractmethod
    async def _bring_forward(self, window: Window) -> None: ...

    @abstractmethod
    async def _drop(self, window: Window, drag: ScreenDrag) -> None:
        """Release the button, unless another window has come over the end."""

    async def drag(self, window: Window, drag: ScreenDrag) -> None:
        into = drag.into
        refuse_desktop_modifiers(drag.modifiers)
        async with self.hovering(window, drag.start):
            start, end = await self._pick_up(window, drag)
            if into.id != window.id:
                # Jump to near the end, so that no window between is offered what is being dragged.
                await self._glide(start, _nearby(start, await self._area(window)))
                await self._await_effect(window)
                self._borrower.also_used = into.pid
                await self._bring_forward(into)
                start = _nearby(end, await self._area(into))
            if drag.carries:  # At the press, a modifier would change the selection and begin no drag.
                halfway = (start[0] + end[0]) // 2, (start[1] + end[1]) // 2
                await self._glide(start, start := halfway)
                await self._await_effect(window)
                await self._press_modifiers(drag.modifiers)
            await self._glide(start, end)
            # The two ends agree on the drop by messages, and the answer counts from the next motion on.
            for each, place in ((window, end), (into, (end[0] + 1, end[1])), (window, end)):
                await self._await_effect(each)
                await self._move(place)
            await self._await_effect(window)
            await self._drop(window, drag)
            await self._await_effect(window)  # An app looks at the modifiers only as it drops.

    async def rest_pointer(self, window: Window, point: ScreenPoint) -> None:
        home = await self._home()
        async with self._in_use(window):
            try:
                x, y = await self._aim(window, point)
            except CuError:
                await self._go_home(home)
                raise
            await self._glide((x + 2, y), (x, y))
            self._resting, self._borrower.hovered = ((x, y), home), window
            self._notes.append(POINTER_RESTS)

    async def tidy_up(self) -> None:
        """End a hover, and close the menus that the agent has left open. Escape can be refused, as any key can."""
        focus = self._borrower
        if self._resting:
            await self._go_home(await self._home())
        if hovered := focus.hovered:
            focus.hovered = None
            await self._await_leaving(hovered)
            await focus.give_back(hovered)
        for _ in range(MAX_MENU_LEVELS):
            if window := focus.with_menu:
                if self._can_press_unasked() and await focus.has_menu(window):
                    await self.press(window, Chord((), "Escape"))
                else:
                    await focus.give_back(window)

    async def _await_leaving(self, window: Window) -> None:
        """For a system on which a tool tip would pass for a menu."""

    def _can_press_unasked(self) -> bool:
        return True

    async def _await_free_hands(self) -> None:
        async def is_free() -> bool:
            return not await self._is_user_pressing()

        if not await wait_until(is_free, USER_SECONDS):
            raise CuError("the user is holding a key or a button, so no input was sent. Try again.")

    async def _glide(self, start: ScreenPoint, end: ScreenPoint) -> None:
        for step in range(1, DRAG_STEPS + 1):
            await anyio.sleep(0.015)  # Apps tell a drag from a click by the motion that they see.
            x, y = (
                first + (last - first) * step // DRAG_STEPS for first, last in zip(start, end, strict=True)
            )
            await self._move((x, y))

    async def _home(self) -> ScreenPoint | None:
        """Where the user had the pointer. If they have moved it since a hover, it is theirs again."""
        now, resting, self._resting = await self._pointer(), self._resting, None
        return resting[1] if resting and resting[0] == now else now

    async def _go_home(self, home: ScreenPoint | None) -> None:
        if home:
            await self._move(home)


def refuse_desktop_modifiers(modifiers: Sequence[Modifier]) -> None:
    if {"alt", "super"} & set(modifiers):
        raise CuError("the window manager takes clicks with alt or super, so it was not sent")


def refuse_too_many_keys(text: str) -> None:
    if len(text) > MAX_KEYS:
        raise CuError(f"this field takes only keys, and at most {MAX_KEYS} at once. Use paste(text).")


def lost_focus(typed: int) -> CuError:
    return CuError(f"the window lost the focus{after(typed)}, so no more keys were sent")


def after(typed: int) -> str:
    return f" after {typed} characters" if typed else ""


def _nearby(point: ScreenPoint, box: PixelBox) -> ScreenPoint:
    """A little way from the point, toward the middle of its window."""
    return point[0] + (DRAG_START_PIXELS if point[0] < box.middle[0] else -DRAG_START_PIXELS), point[1]
