"""The browser's failures. Each belongs to one of the kinds in `cu_core.errors`."""

from cu_core.errors import Blocked, CuError, Gone, Unavailable


class CdpError(CuError):
    """Chrome answered a command with an error."""


class Unanswered(Unavailable):
    """Chrome did not answer a command in time."""


class BrowserUnavailable(Unavailable):
    """The browser cannot be started or reached, or has closed."""


class PageRefusal(Blocked):
    """cu's script in the page found that the step cannot be done, as on a covered or disabled element."""


class Covered(PageRefusal):
    """Something else lies over the target."""


class Missed(Covered):
    """The target moved or was covered as the mouse came, and the gesture was stopped before it had any effect."""


class InputLost(Blocked):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} did not reach its target. A frame, or a window of Chrome's own, may have taken it. "
            "Read the page again."
        )


class StaleIndex(Gone):
    def __init__(self, index: int) -> None:
        super().__init__(
            f"element {index} is stale or unknown: it has left the page, or now stands for something else. "
            "Read the page again."
        )
        self.index = index


class DocumentChanged(Gone):
    def __init__(self) -> None:
        super().__init__("the page was replaced during this step. Read it again.")


class DialogOpen(Blocked):
    """Carries none of the dialog's text, which may come from a site that is not approved."""

    def __init__(self) -> None:
        super().__init__("a dialog blocks the page")


class NoSuchTab(Gone):
    def __init__(self, tab_id: str) -> None:
        super().__init__(f"tab {tab_id} is not open. List the tabs to see those that are.")


class TabCrashed(Gone):
    def __init__(self, tab_id: str) -> None:
        super().__init__(f"tab {tab_id} has crashed. Reload or close it.")


class TabAsleep(Gone):
    """Chrome has discarded its page, or has not loaded it since it started."""

    def __init__(self, tab_id: str) -> None:
        super().__init__(f"tab {tab_id} is asleep. Reload it.")


class StoppedAtWarning(CuError):
    """The page did not load, and the tab shows a warning of the browser's that can be read."""


class TabHeld(Blocked):
    """Another agent has a lease on the tab."""


PAGE_OUT_OF_REACH = (CdpError, DialogOpen, Gone, Unavailable)
"""How any command to a page can fail. For steps that are only a courtesy; it never includes a refusal."""
