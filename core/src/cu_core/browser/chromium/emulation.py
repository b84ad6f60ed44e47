"""What an agent has a tab pretend: a size, a medium, no network, a script. It is undone when the turn ends."""

from typing import TYPE_CHECKING

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.errors import BadInput
from cu_core.wire.codec import encode

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

PRINT_SECONDS = 25
Size = tuple[int, int]


class Emulation:
    def __init__(self, tab: "Tab") -> None:
        self.own_size: Size | None = None
        """The size that the tab keeps, if that is not its window's."""
        self.media: dict[str, str] = {}
        """By the name of a media feature, or "" for the media type."""
        self._is_resized = self._is_offline = False
        self._first_scripts: list[str] = []
        self._tab = tab

    def watch(self, session: CdpSession) -> None:
        if self.media:
            self._send_media(session)
        if self._is_offline:
            self._send_network(session)

    def keep_size(self, size: Size | None) -> None:
        self.own_size, self._is_resized = size, False
        self._send_size(size)

    def borrow_size(self, size: Size) -> None:
        self._is_resized = True
        self._send_size(size)

    def set_media(self, media: dict[str, str]) -> None:
        self.media = {name: value for name, value in media.items() if value}
        for session in self._tab.frames.sessions.values():
            self._send_media(session)

    def set_offline(self, is_offline: bool) -> None:
        self._is_offline = is_offline
        for session in self._tab.frames.sessions.values():
            self._send_network(session)

    async def add_first_script(self, origin: str, source: str) -> None:
        """It runs before the scripts of each later page of that site, and of no other."""
        session = self._tab.session
        # What parses by itself cannot close the braces that keep it to its site.
        parsed = await session.call(
            "Runtime.compileScript", expression=source, sourceURL="", persistScript=False
        )
        if "exceptionDetails" in parsed:
            raise BadInput("the script does not parse")
        guarded = f"if (location.origin === {encode(origin).decode()}) (() => {{\n{source}\n}})()"
        added = await session.call("Page.addScriptToEvaluateOnNewDocument", source=guarded)
        self._first_scripts.append(added["identifier"])

    def undo(self) -> None:
        while self._first_scripts:
            self._tab.session.send(
                "Page.removeScriptToEvaluateOnNewDocument", identifier=self._first_scripts.pop()
            )
        if self._is_resized:
            self.keep_size(self.own_size)
        if self.media:
            self.set_media({})
        if self._is_offline:
            self.set_offline(False)

    async def print_to_pdf(self, options: Params) -> str:
        """In base64."""
        return str((await self._tab.session.call("Page.printToPDF", PRINT_SECONDS, **options))["data"])

    def _send_size(self, size: Size | None) -> None:
        if size is None:
            self._tab.session.send("Emulation.clearDeviceMetricsOverride")
        else:
            metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 0, "mobile": False}
            self._tab.session.send("Emulation.setDeviceMetricsOverride", **metrics)

    def _send_media(self, session: CdpSession) -> None:
        features = [{"name": name, "value": value} for name, value in self.media.items() if name]
        session.send("Emulation.setEmulatedMedia", media=self.media.get("", ""), features=features)

    def _send_network(self, session: CdpSession) -> None:
        unlimited = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        session.send("Network.emulateNetworkConditions", offline=self._is_offline, **unlimited)
