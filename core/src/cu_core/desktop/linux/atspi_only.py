"""The display system for a compositor that cu cannot work: it lists windows through AT-SPI, and refuses input and pixels."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import NoReturn

from cu_core.contract.checks import Check
from cu_core.desktop.engine import NO_SURFACE, Click, Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.toplevels import ToplevelLister
from cu_core.desktop.linux.display import (
    DisplayCapture,
    DisplayClipboard,
    DisplayFocus,
    DisplayInput,
    DisplaySystem,
    DisplayWindows,
    PixelBox,
    ScreenDrag,
    ScreenPoint,
    UnsupportedByDisplay,
)
from cu_core.desktop.private import how_to_start
from cu_core.errors import CuError
from cu_core.ui.keys import Chord
from cu_core.ui.pointer import Way


class _Refusing:
    def __init__(self, lack: Check) -> None:
        self._lack = lack

    def _refuse(self) -> NoReturn:
        raise UnsupportedByDisplay(
            f"this needs keys, the pointer or pixels, and {self._lack.detail}. Elements and text work by index. "
            f"{self._lack.fix}"
        )


class _Windows(_Refusing, DisplayWindows):
    def __init__(self, lack: Check, lister: ToplevelLister) -> None:
        super().__init__(lack)
        self._lister = lister

    async def listed(self, pid: int | None) -> list[Window]:
        return await self._lister.windows(pid)

    async def box(self, window: Window) -> NoReturn:
        self._refuse()

    async def shadow(self, window: Window) -> NoReturn:
        self._refuse()

    async def popups(self, window: Window) -> list[PixelBox]:
        return []

    async def foreign_dialog(self, window: Window) -> None:
        return None

    async def shows_fewer_than(self, pid: int, count: int) -> bool:
        return False  # The list of windows is AT-SPI's own, so it is never behind.

    async def keep_drawing(self, window: Window) -> None:
        pass

    async def wait_for_app(self, window: Window) -> None:
        pass

    async def close(self, window: Window) -> NoReturn:
        self._refuse()


class _Focus(_Refusing, DisplayFocus):
    """The focus is never borrowed, so there is nothing to give back."""

    def borrowed(self, window: Window) -> NoReturn:
        self._refuse()

    async def give_back(self, window: Window) -> None:
        pass

    async def raise_window(self, window: Window) -> NoReturn:
        self._refuse()

    def keep_with_user(self, pid: int | None) -> None:
        pass

    async def return_if_taken(self) -> None:
        pass


class _Input(_Refusing, DisplayInput):
    async def press(self, window: Window, chord: Chord, seconds: float = 0) -> NoReturn:
        self._refuse()

    async def type(self, window: Window, text: str) -> NoReturn:
        self._refuse()

    async def click(self, window: Window, point: ScreenPoint, click: Click) -> NoReturn:
        self._refuse()

    async def wheel(self, window: Window, point: ScreenPoint, way: Way, notches: int) -> NoReturn:
        self._refuse()

    async def drag(self, window: Window, drag: ScreenDrag) -> NoReturn:
        self._refuse()

    async def rest_pointer(self, window: Window, point: ScreenPoint) -> NoReturn:
        self._refuse()

    def hovering(self, window: Window, point: ScreenPoint) -> NoReturn:
        self._refuse()


class _Clipboard(_Refusing, DisplayClipboard):
    def offering(self, window: Window, text: str) -> NoReturn:
        self._refuse()


class _Capture(_Refusing, DisplayCapture):
    async def capture(self, window: Window) -> NoReturn:
        self._refuse()


class AtspiOnlySystem(DisplaySystem):
    """A display system that never talks to the display, and so offers only what AT-SPI knows."""

    def __init__(self, atspi: AtspiSession, identities: Identities, lack: Check) -> None:
        self._lack = lack
        self.windows = _Windows(lack, ToplevelLister(atspi, identities))
        self.focus = _Focus(lack)
        self.input = _Input(lack)
        self.clipboard = _Clipboard(lack)
        self.capture = _Capture(lack)

    def is_connected(self) -> bool:
        return True

    def accessibility_bus_address(self) -> None:
        return None

    def translating_errors(self, window: Window | None) -> AbstractContextManager[None]:
        return nullcontext()

    async def checks(self) -> list[Check]:
        return [self._lack]

    async def end_turn(self) -> None:
        pass


@asynccontextmanager
async def open_atspi_only(
    atspi: AtspiSession, identities: Identities, lack: Check
) -> AsyncIterator[AtspiOnlySystem]:
    if await atspi.bus() is None:
        raise CuError(f"{NO_SURFACE} This Wayland session has no accessibility bus. {how_to_start()}")
    yield AtspiOnlySystem(atspi, identities, lack)
