"""The operation that gives files to a page."""

from typing import Annotated

from msgspec import Meta

from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.file_fields import (
    drop_files,
    file_field_at,
    set_files,
    set_folder,
    takes_folder,
)
from cu_core.browser.chromium.tab import FileChooser
from cu_core.browser.operations import mouse
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.file_access import approved_files, approved_folder, check_spelling
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Field, Filled, Mark

CHOOSER_SECONDS = 2
Paths = Annotated[Filled | Annotated[list[str], Meta(min_length=1, max_length=100)], Mark.PATH]
Receiver = Annotated[Field, Mark.DROP]
"""Named as for a click, or by the caption of a file field."""


@operation("tab.upload", "act", Command(says="uploaded {paths}"))
async def upload(access: TabAccess, index: Receiver | None, paths: Paths) -> None:
    """Give files to a file field, to a button that opens a chooser, to a drop zone, or with no element to the open
    chooser. One that asks for a folder takes a folder.
    """
    tab, paths = access.tab, [paths] if isinstance(paths, str) else paths
    check_spelling(paths)
    await access.enter()
    field = tab.chooser if index is None else await file_field_at(await access.element(index), index)
    if field is None and index is not None:
        tab.chooser = None
        await mouse.click(access, index)
        await tab.wait(lambda: tab.chooser, CHOOSER_SECONDS)
        field = tab.chooser
    if field:
        await _choose(access, field, paths)
    elif index is None:
        raise CuError("no file chooser is open")
    else:
        await _drop(access, index, paths)


async def _receiving_site(access: TabAccess, document: Document) -> str:
    if (origin := await access.origin_of(await access.enter(document))) is None:
        raise CuError("files cannot be given to a blank page")
    return origin


async def _choose(access: TabAccess, field: FileChooser, paths: list[str]) -> None:
    origin, is_folder = await _receiving_site(access, field.document), await takes_folder(field)
    if len(paths) > 1 and (is_folder or not field.is_multiple):
        raise BadInput(f"the field takes one {'folder' if is_folder else 'file'}, not {len(paths)}")
    given = (
        [await approved_folder(access, origin, paths[0])]
        if is_folder
        else await approved_files(access, origin, paths)
    )
    async with access.acting():
        await access.before_input(field.document)
        await (set_folder(field, given[0]) if is_folder else set_files(field, given))


async def _drop(access: TabAccess, index: int, paths: list[str]) -> None:
    document = (await mouse.spot_of(access, index)).document
    files = await approved_files(access, await _receiving_site(access, document), paths)
    async with access.acting():
        spot = await mouse.spot_of(access, index)
        if spot.document is not document:
            raise CuError(f"element {index} now shows another page, which the files were not approved for")
        await access.before_input(document)
        if not await drop_files(document, spot.x, spot.y, files):
            raise CuError(f"element {index} opened no file chooser, and did not take the files as a drop")
