"""What a cell's locator does to an element that it has found, beyond what a tab's own operations do."""

import base64
from typing import Annotated, Literal

from msgspec import Meta, Struct, to_builtins

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.file_fields import file_field_at
from cu_core.browser.notices import ChooserNotice, Notice
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.operations.positions import Position
from cu_core.browser.operations.screenshots import Box, Clip, Format, box_of, capture, on_page
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import Filled
from cu_core.system.artifacts import save_artifact


class GivenFile(Struct, frozen=True, rename="camel"):
    """A file whose content a cell made."""

    name: Filled
    mime_type: str
    data: bytes


@operation("locator.moveFocus", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def move_focus(access: TabAccess, index: int, how: Literal["focus", "blur", "select"]) -> None:
    """Give an element the focus, take it away, or select all its text."""
    async with access.acting():
        await access.before_input(document := await access.element(index))
        await document.call("moveFocus", index, how)


@operation("locator.point", "read", not_in_commands=ONLY_FOR_A_PAGE)
async def point(access: TabAccess, index: int, position: Position) -> Params:
    """Scroll to a point of an element, and give it in the tab's viewport, with any reason not to press there."""
    document = await access.element(index)
    x, y, problem = await document.call("forcedPoint", index, position)
    if document.frame.parent:
        await document.let_page_run(paint=True)
    box = await on_page(document.frame, Box(x, y, 0, 0))
    return {"x": box.x, "y": box.y, "problem": problem}


@operation("locator.giveFiles", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def give_files(
    access: TabAccess, index: int | None, files: Annotated[list[GivenFile], Meta(max_length=100)]
) -> None:
    """Give a file field, or the open chooser, files that a cell made. Nothing is read from the disk."""
    tab = access.tab
    async with access.acting():
        field = tab.chooser if index is None else await file_field_at(await access.element(index), index)
        if field is None:
            raise CuError(
                "no file chooser is open" if index is None else f"element {index} is not a file field"
            )
        if len(files) > 1 and not field.is_multiple:
            raise BadInput(f"the field takes one file, not {len(files)}")
        await access.before_input(await access.enter(field.document))
        tab.chooser, tab.notices = None, [each for each in tab.notices if not isinstance(each, ChooserNotice)]
        await field.document.hand_over("giveFiles", [field.backend_id], to_builtins(files))


@operation("playwright.screenshot", "read", not_in_commands=ONLY_FOR_A_PAGE)
async def screenshot(
    access: TabAccess,
    index: int | None,
    *,
    full_page: bool = False,
    clip: Clip = None,
    type: Format = "png",
    save: bool = False,
) -> str:
    """A picture of the viewport, the page or an element, in base64."""
    data = (await capture(access, full_page, box_of(clip), index, type)).data
    if save:
        keep(access, base64.b64decode(data), type.replace("jpeg", "jpg"))
    return data


def keep(access: TabAccess, content: bytes, suffix: str) -> None:
    path = save_artifact("screenshots", content, suffix)
    access.tab.tell(Notice(f"Saved as {path}. A cell cannot choose the path."))
