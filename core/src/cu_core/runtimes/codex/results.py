"""Makes a result of the runtime fit for any harness."""

import base64
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from cu_core import CuError, decode, image_type, mask_cards, mask_credentials, save_artifact
from cu_core.runtimes.codex.advice import advice_for
from cu_core.runtimes.codex.directions import without_host_directions
from cu_core.runtimes.codex.install import Install

_DOCUMENTATION = "## Computer Use"
_AUDIO_SUFFIXES = {"audio/mpeg": "mp3", "audio/mp4": "m4a", "audio/ogg": "ogg", "audio/webm": "webm"}


class _Text(Struct, tag="text"):
    text: str


class _Image(Struct, tag="image"):
    data: str


class _Audio(Struct, tag="audio", rename="camel"):
    data: str
    mime_type: str = ""


class _Shape(Struct, rename="camel"):
    content: list[_Text | _Image | _Audio]
    is_error: bool = False
    meta: dict[str, Any] | None = msgspec.field(default=None, name="_meta")


class Result:
    """One tool result from the runtime, checked against the shape that cu knows."""

    def __init__(self, raw: Raw, install: Install) -> None:
        self._install = install
        try:
            self._sent = decode(raw)
            self._shape = msgspec.convert(self._sent, _Shape)
        except msgspec.DecodeError as error:
            raise CuError(install.unknown_reply(error)) from None
        texts = [block.text for block in self._shape.content if isinstance(block, _Text)]
        # The API guide is cut off, since it may quote any error and would then be taken for one.
        self.text = "\n".join(filter(None, (text.partition(_DOCUMENTATION)[0] for text in texts)))
        self.error = self.text if self._shape.is_error else None

    @property
    def app(self) -> str | None:
        """The id of the app that the cell used."""
        match self._shape.meta:
            case {"codex/toolSurface": {"app": {"appId": str(app)}}}:
                return app
        return None

    def for_the_model(self, refusals: Sequence[str] = ()) -> dict[str, Any]:
        """The runtime's result with advice added, and `refusals` too, since it does not say why an approval failed."""
        try:
            content = list(map(_mended, self._sent["content"], self._shape.content))
        except ValueError as error:
            raise CuError(self._install.unknown_reply(f"media that is not base64: {error}")) from None
        if notes := [*refusals, *(f"cu: {line}" for line in advice_for(self.text))]:
            content.append({"type": "text", "text": "\n".join(notes)})
        meta = {"_meta": _masked_throughout(self._shape.meta)} if self._shape.meta else {}
        return {**self._sent, **meta, "content": content, "isError": self._shape.is_error}


def _masked_throughout(value: Any) -> Any:
    """The `_meta` of a result lists the addresses of tabs, and a harness may log it."""
    if isinstance(value, dict):
        return {key: _masked_throughout(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_masked_throughout, value))
    return mask_credentials(value) if isinstance(value, str) else value


def _mended(sent: dict[str, Any], block: _Text | _Image | _Audio) -> dict[str, Any]:
    if isinstance(block, _Text):
        # A guide is Markdown. The same words in a page's tree must not take the tree with them.
        before, heading, guide = block.text.partition("#" if block.text.startswith("#") else _DOCUMENTATION)
        is_guide = not before or before.endswith("\n")
        text = before + without_host_directions(heading + guide) if is_guide else block.text
        return {**sent, "text": mask_cards(mask_credentials(text))}
    if isinstance(block, _Image) and (real_type := image_type(base64.b64decode(block.data[:16]))):
        return {**sent, "mimeType": real_type}  # On macOS it labels JPEG as PNG, which model APIs refuse.
    if isinstance(block, _Audio):
        path = save_artifact(
            "audio", base64.b64decode(block.data), _AUDIO_SUFFIXES.get(block.mime_type, "wav")
        )
        return {"type": "text", "text": f"Audio saved to {path}"}
    return sent
