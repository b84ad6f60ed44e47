"""Which client holds which tab. No I/O."""

from cu_core.browser.errors import TabHeld


class LeaseHolder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.opened: set[str] = set()


class Leases:
    def __init__(self) -> None:
        self.holders: dict[str, LeaseHolder] = {}

    def take(self, tab: str, holder: LeaseHolder) -> None:
        current = self.holders.setdefault(tab, holder)
        if current is not holder:
            raise TabHeld(
                f"Tab {tab} is already part of browser session {current.name}. Open a tab of your own."
            )

    def release(self, holder: LeaseHolder, tab: str | None = None) -> list[str]:
        """Gives the tabs that it held."""
        held = [each for each in ([tab] if tab else self.holders) if self.holders.get(each) is holder]
        for each in held:
            del self.holders[each]
        return held
