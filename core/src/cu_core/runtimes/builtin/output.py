"""Collects what a cell prints, and shapes it into a result of bounded size."""

import base64
from typing import Any

from cu_core.errors import CuError
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.images import image_type
from cu_core.ui.untrusted import CLOSE, OPEN, without_markers

MAX_TEXT = 39_000
"""Leaves room under 40,000 characters for the notes about what was cut."""
MAX_IMAGES = 20
MAX_IMAGE_CHARACTERS = 16 * 2**20
MAX_BLOCKS = 20
_STATE = "cua.state"
_CUT = (
    "[Cut: {} more characters. To see the rest, use find(text), scroll, or keep the string "
    "({{emit: false}}) and print slices of it.]"
)


class _Block:
    """Every text of a result passes through one, and is masked before a cut can leave half an address."""

    def __init__(self, text: str = "", item: str | None = None) -> None:
        self.item = item
        self.pieces: list[str] = []
        self.length = 0
        self.add(text)

    def add(self, text: str) -> None:
        if self.length <= MAX_TEXT:
            text = mask_credentials(text)
            self.pieces.append(text[: MAX_TEXT + 1])
        self.length += len(text)

    def cut_to(self, room: int) -> tuple[str, int]:
        """What fits, and how many characters do not."""
        text = "".join(self.pieces)
        if self.length <= room:
            return text.removesuffix("\n"), 0
        line_end = text.rfind("\n", 0, room + 1)
        kept = text[: line_end if line_end > room // 2 else room]
        return kept, self.length - len(kept)


class Output:
    """One cell's output. cu's own words are kept apart from the rest, which may quote a page and so is marked untrusted."""

    def __init__(self) -> None:
        self._advice: dict[str, None] = {}
        self._printed: list[_Block] = []
        self._images: list[dict[str, str]] = []
        self.own_errors: set[str] = set()
        """Messages that are all cu's own words, such as refusals. They stay outside the markers."""

    @property
    def is_empty(self) -> bool:
        return not (self._printed or self._images)

    def advise(self, text: str) -> None:
        """Print cu's own words, once in a cell. They must quote no page or app."""
        if len(self._advice) < MAX_BLOCKS:
            self._advice[text] = None

    def show(self, text: str) -> None:
        """Print what an operation found."""
        self.write(text + "\n", _STATE)

    def write(self, text: str, item: str | None = None) -> None:
        """Print for the cell's own code. Each `item` gets a block of its own. All else keeps its order."""
        if not text and item is None:
            return
        is_own_block = item not in (None, _STATE)
        open_blocks = self._printed if is_own_block else self._printed[-1:]
        if block := next((each for each in open_blocks if each.item == item), None):
            block.add(text)
        elif len(self._printed) < MAX_BLOCKS:
            self._printed.append(_Block(text, item))
        else:
            self._printed[-1].add(text)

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

    def result(self, error: str | None, preface: list[str], *, has_read: bool) -> dict[str, Any]:
        """The cell's MCP result. The error is its first text, after any opening marker.

        With `has_read`, everything that may quote a page or an app goes between one pair of untrusted markers.
        """
        failure = [] if error is None else [_Block(error)]
        own_words = list(map(_Block, [*preface, *filter(None, ["\n".join(self._advice)])]))
        printed = self._printed
        if failure and has_read and error not in self.own_errors:
            before, quoted, after = [], [*failure, *printed], own_words
        else:
            before, quoted, after = [*failure, *own_words], printed, []
        # Short blocks stay whole, and the long ones share what is left.
        blocks, room, kept, lost = [*before, *quoted, *after], MAX_TEXT, {}, 0
        for done, block in enumerate(sorted(blocks, key=lambda block: block.length)):
            kept[block], cut = block.cut_to(max(0, room // (len(blocks) - done)))
            room, lost = room - len(kept[block]), lost + cut
        middle = [kept[block] for block in quoted]
        if has_read and middle:
            middle = list(map(without_markers, middle))
            # Beside a tree a marker shares its block. What the cell printed stays one block, for a program to read.
            middle[-1:] = [f"{middle[-1]}\n{CLOSE}"] if quoted[-1].item == _STATE else [middle[-1], CLOSE]
            middle[:1] = [f"{OPEN}\n{middle[0]}"] if quoted[0].item == _STATE else [OPEN, middle[0]]
        texts = [
            *(kept[block] for block in before),
            *middle,
            *(kept[block] for block in after),
            *([_CUT.format(lost)] if lost else []),
        ]
        content = [{"type": "text", "text": text} for text in texts] + self._images
        return {"content": content or [{"type": "text", "text": ""}], "isError": error is not None}
