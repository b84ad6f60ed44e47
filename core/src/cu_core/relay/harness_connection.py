"""The harness's end of the relay."""

import asyncio
import threading
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from cu_core.wire.codec import decode
from cu_core.wire.mcp import Initialize
from cu_core.wire.peer import Peer


class _OpenForm(Struct, eq=False):
    message: object
    answer: Mapping[str, Any] | None = None


class HarnessConnection:
    """Implements `Host` for plugins."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.hello = Initialize()
        self._forms: list[_OpenForm] = []
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()

    @property
    def can_elicit(self) -> bool:
        modes = self.hello.capabilities.get("elicitation")
        return isinstance(modes, dict) and (not modes or "form" in modes)

    async def request(self, method: str, params: Mapping[str, Any]) -> Any:
        form = _OpenForm(params["message"] if method == "elicitation/create" else None)
        self._forms.append(form)
        try:
            reply = await self.peer.request(method, params)
        finally:
            self._forms.remove(form)
        return form.answer or decode(reply)

    def form_answered(self, message: str, result: Mapping[str, Any]) -> None:
        """An answer to a question that has been withdrawn counts for nothing."""
        if form := next((each for each in self._forms if each.message == message and not each.answer), None):
            form.answer = result

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        if threading.get_ident() == self._thread:
            self.peer.notify(method, params)
        else:  # From a synchronous hook.
            self._loop.call_soon_threadsafe(self.peer.notify, method, params)
