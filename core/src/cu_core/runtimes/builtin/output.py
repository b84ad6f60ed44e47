"""Collects what a cell prints, and shapes it into a result of bounded size."""

import base64
import os
from typing import Any

from cu_core.errors import CuError
from cu_core.ui.images import image_type

MAX_TEXT = 39_000
"""Leaves room under 40,000 characters for the notes about what was cut."""
MAX_IMAGES = 20
MAX_IMAGE_CHARACTERS = 16 * 2**20
STATE = "cua.state"
WARNINGS = "cua.warnings"
_CUT = (
    "[Cut: {} more characters. To see the rest, use find(text), scroll, or keep the string "
    "({{emit: false}}) and print slices of it.]"
)

_NONCE = f"untrusted-{os.urandom(4).hex()}"
_OPEN, _CLOSE = f"<{_NONCE}>", f"</{_NONCE}>"


def fence(text: str) -> str:
    """Mark text from a page or an app. Even one that learns the marker cannot use it."""
    return f"{_OPEN}\n{text.replace(_NONCE, 'untrusted')}\n{_CLOSE}"


class _Block:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0

    def add(self, text: str) -> None:
        if self.length <= MAX_TEXT:
            self.pieces.append(text[: MAX_TEXT + 1])
        self.length += len(text)

    def cut_to(self, room: int) -> str:
        text = "".join(self.pieces)
        if self.length <= room:
            return text.removesuffix("\n")
        line_end = text.rfind("\n", 0, room + 1)
        kept = text[: line_end if line_end > room // 2 else room]
        closing = f"\n{_CLOSE}" if kept.rfind(_OPEN) > kept.rfind(_CLOSE) else ""
        return f"{kept}{closing}\n{_CUT.format(self.length - len(kept))}"


class Output:
    def __init__(self) -> None:
        self._named: dict[str, _Block] = {}
        self._own = _Block()
        self.quotes_a_page = False
        """Set once the cell has been handed a page's words as plain strings, which it may print."""
        self._images: list[dict[str, str]] = []

    @property
    def is_empty(self) -> bool:
        return not (self._named.keys() - {WARNINGS} or self._own.length or self._images)

    def write(self, text: str, item: str | None = None) -> None:
        named = item is not None and (item in self._named or len(self._named) < MAX_IMAGES)
        (self._named.setdefault(item, _Block()) if item and named else self._own).add(text)

    def add_image(self, data: str) -> None:
        try:
            kind = image_type(base64.b64decode(data[:16], validate=True))
        except ValueError:
            kind = None
        if kind is None:
            raise CuError("the image is not PNG, JPEG or WebP")
        size = len(data) + sum(len(image["data"]) for image in self._images)
        if len(self._images) >= MAX_IMAGES or size > MAX_IMAGE_CHARACTERS:
            raise CuError(
                f"a cell can emit {MAX_IMAGES} images, of {MAX_IMAGE_CHARACTERS * 3 // 4 >> 20} MiB in all"
            )
        self._images.append({"type": "image", "data": data, "mimeType": kind})

    def result(self, error: str | None, preface: list[str]) -> dict[str, Any]:
        blocks = []
        for text in [*([] if error is None else [error]), *preface]:
            blocks.append(_Block())
            blocks[-1].add(text)
        blocks += [*self._named.values(), *([self._own] if self._own.length else [])]
        # Short blocks stay whole, and the long ones share what is left.
        room, texts = MAX_TEXT, {}
        for done, block in enumerate(sorted(blocks, key=lambda block: block.length)):
            texts[block] = block.cut_to(max(0, room // (len(blocks) - done)))
            room -= len(texts[block])
        ordered = [texts[block] for block in blocks]
        if self.quotes_a_page and self._own.length:
            # Blocks of their own, so that what the cell printed is still one block for a program to read.
            ordered[-1:] = [_OPEN, ordered[-1].replace(_NONCE, "untrusted"), _CLOSE]
        content = [{"type": "text", "text": text} for text in ordered] + self._images
        return {"content": content or [{"type": "text", "text": ""}], "isError": error is not None}
