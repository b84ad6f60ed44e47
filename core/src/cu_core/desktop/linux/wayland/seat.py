"""A keyboard and a pointer that cu works, and what it has pressed on them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from cu_core.desktop.linux.display import ScreenPoint
from cu_core.desktop.linux.wayland.guard import SeatGuard
from cu_core.errors import CuError
from cu_core.ui.pointer import Way

NOTCHES: dict[Way, tuple[int, int]] = {"up": (0, -1), "down": (0, 1), "left": (1, -1), "right": (1, 1)}
"""The axis and the sign of each."""
BARELY = 0.125
Link = TypeVar("Link")


class Control(NamedTuple):
    """A key or a button, by the kernel's code for it."""

    kind: Literal["key", "button"]
    code: int


class Seat(ABC):
    """It is opened at a turn's first input, and closed when the turn ends."""

    def __init__(self) -> None:
        self.held: list[Control] = []
        self.pressed_at: ScreenPoint | None = None
        """Where a drag began. One that is cut short goes back there, so that nothing is dropped on the way."""
        self._guard: SeatGuard | None = None

    @property
    @abstractmethod
    def is_open(self) -> bool: ...

    @abstractmethod
    async def open(self) -> None:
        """Return once input can be sent. This may ask the user, in a window that takes the focus."""

    async def close(self) -> None:
        if self._guard:
            self._guard.close()
        self._guard, self.held, self.pressed_at = None, [], None

    @abstractmethod
    async def codes(self, symbols: Sequence[str], *, for_chord: bool = False) -> list[list[int]]:
        """Return, for each symbol, the keys to press together, or none if no keys make it."""

    @abstractmethod
    async def move(self, point: ScreenPoint) -> bool:
        """Move the pointer, and say whether it got there."""

    def points_into(self, surface_id: int) -> bool:
        """False if something that no scene lists is in the pointer's way. Ask while nothing is pressed."""
        return True

    @abstractmethod
    async def turn_wheel(self, way: Way, *, barely: bool = False) -> None:
        """By one notch, or else by less than a pixel."""

    @abstractmethod
    async def flush(self) -> None:
        """Wait until the compositor has handled all that was sent. Until then, moving the focus would redirect it."""

    async def press(self, *controls: Control) -> None:
        for control in controls:
            self.held.append(control)
            self._save()
            await self._send(control, is_down=True)

    async def release(self, *controls: Control) -> None:
        for control in reversed(controls):
            self.held.remove(control)
            try:
                await self._send(control, is_down=False)
            finally:
                self._save()

    async def release_all(self) -> None:
        if self.pressed_at:
            await self.move(self.pressed_at)
        self.pressed_at = None
        await self.release(*self.held)

    def _save(self) -> None:
        if not (self._guard and self._guard.is_alive()):
            self._guard = SeatGuard(self._descriptor())
        self._guard.save(self._undoing())

    @abstractmethod
    async def _send(self, control: Control, *, is_down: bool) -> None:
        """`held` is already as it will be afterwards."""

    @abstractmethod
    def _descriptor(self) -> int: ...

    @abstractmethod
    def _undoing(self) -> list[bytes]:
        """The messages that do what `release_all` does."""


class LinkedSeat(Seat, Generic[Link]):
    """A seat that has a connection of its own while it is open."""

    _open: Link | None = None

    @property
    def _link(self) -> Link:
        if not self._open:
            raise CuError("the turn has ended, so no more input was sent")
        return self._open

    @property
    def is_open(self) -> bool:
        return self._open is not None

    async def close(self) -> None:
        await super().close()
        link, self._open = self._open, None
        if link:
            await self._hang_up(link)

    @abstractmethod
    async def _hang_up(self, link: Link) -> None: ...
