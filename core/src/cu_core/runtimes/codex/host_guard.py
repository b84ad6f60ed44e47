"""Refuses every cell while the runtime always allows a protected app. It would use that app without asking the relay."""

import anyio

from cu_core import CuError, Refused, is_protected, spoken_command
from cu_core.runtimes.codex.advice import APP_ACCESS_BLOCKED, PRIVACY_FIX
from cu_core.runtimes.codex.stores import Withheld, always_allowed


class HostAllowed(Refused):
    """The runtime's own store always allows a terminal, or another app that no agent may use."""

    def __init__(self, apps: list[str]) -> None:
        self.fix = " && ".join(spoken_command("apps", "revoke", app) for app in apps)
        super().__init__(
            f"not approved: the Codex runtime always allows {', '.join(apps)}, through which an agent could "
            f"answer its own questions. No cell runs until the user runs: {self.fix}"
        )


async def refuse_if_host_is_allowed() -> None:
    await anyio.to_thread.run_sync(_check, abandon_on_cancel=True)


def _check() -> None:
    try:
        allowed = always_allowed("app")
    except Withheld as error:
        raise CuError(f"{APP_ACCESS_BLOCKED}: {error} {PRIVACY_FIX}") from None
    if hosts := list(filter(is_protected, allowed)):
        raise HostAllowed(hosts)
