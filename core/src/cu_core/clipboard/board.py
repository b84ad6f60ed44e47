"""What a system's clipboard must supply."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

Selection = Literal["CLIPBOARD", "PRIMARY"]
"""By X11's names. PRIMARY is the text last selected, which a middle click pastes."""
SELECTIONS: tuple[Selection, ...] = ("CLIPBOARD", "PRIMARY")
NOBODY = 0
"""In place of the process that owns a selection, when it has been emptied."""
STRANGER = -1
"""In place of a process that no action can be on."""
UNNAMED = -2
"""In place of a process that `Board.owner` may be able to name."""


class Copied(NamedTuple):
    """What is in a selection, by format."""

    formats: dict[str, Any]
    is_whole: bool = True
    """False if some of it could not be read, so that writing it back would lose that."""
    is_secret: bool = False
    """A password manager marked it. Once replaced it is not put back, or it would outlive the manager's own time limit."""

    @property
    def is_empty(self) -> bool:
        return self.is_whole and not self.formats


class Board(Protocol):
    """The selections of one desktop."""

    on_change: Callable[[Selection, int | None], None]
    """Called with the process that copied, or None if the system does not say. Not called for `write`."""
    may_have: Callable[[int | None], bool]
    """Whether that process may be given what `write` put there. Wayland does not say who asks."""
    can_withhold: bool
    is_obtrusive: bool
    """Whether the user can notice a read, so that it is worth making only for the keys that copy and paste."""

    def catch_up(self) -> None:
        """Report the changes made so far."""

    async def owner(self, selection: Selection) -> int | None:
        """Find out which process made an `UNNAMED` change. None if this desktop cannot tell."""
        return None

    def was_used_within(self, seconds: float, pid: int | None) -> bool:
        """Whether a keyboard or a mouse was used that recently, and that process has the focus. False if not known."""

    async def read(self, selection: Selection) -> Copied: ...

    async def read_text(self, selection: Selection) -> object: ...

    def write(self, selection: Selection, copied: Copied) -> None: ...

    async def settle(self) -> None:
        """Wait out the programs that ask for each new copy, so that their asking is not taken for a paste."""
        return

    def is_serving(self, selection: Selection) -> bool:
        """Whether what is there would be gone if this process ended."""

    def is_connected(self) -> bool: ...


class ServingBoard(Board, Protocol):
    """A board that hands what it holds to each app that pastes."""

    def as_copied(self, text: str) -> Copied: ...

    def close(self) -> None: ...
