"""Which client holds which tab. No I/O."""

import os

from cu_core.browser.errors import TabHeld


class LeaseHolder:
    """An agent or a command session that can hold tabs, with the tabs that it opened."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.key = os.urandom(8).hex()
        self.opened: set[str] = set()


class Leases:
    """The holder of each tab. A tab has at most one."""

    def __init__(self) -> None:
        self.holders: dict[str, LeaseHolder] = {}

    def take(self, tab: str, holder: LeaseHolder) -> None:
        current = self.holders.setdefault(tab, holder)
        if current is not holder:
            raise TabHeld(
                f"Tab {tab} is already part of browser session {current.name}. Open a tab of your own."
            )

    def release(self, holder: LeaseHolder, tab: str | None = None) -> list[str]:
        """Release one of the holder's tabs, or all of them. Returns those that were released."""
        held = [each for each in ([tab] if tab else self.holders) if self.holders.get(each) is holder]
        for each in held:
            del self.holders[each]
        return held
