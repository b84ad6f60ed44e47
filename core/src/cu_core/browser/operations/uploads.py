"""The operation that gives files to a page."""

from typing import Annotated

from msgspec import Meta

from cu_core.browser.chromium.file_fields import file_field_at, set_files
from cu_core.browser.chromium.settling import START_SECONDS
from cu_core.browser.operations import mouse
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.file_access import approved_files, check_spelling
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Filled, Index, Mark

Paths = Annotated[Filled | Annotated[list[str], Meta(min_length=1, max_length=100)], Mark.PATH]


@operation("tab.upload", "act", Command(says="uploaded {paths}"))
async def upload(access: TabAccess, index: Index | None, paths: Paths) -> None:
    """Give files to a file field, to a button that opens a chooser, or with no element to the open chooser."""
    tab, paths = access.tab, [paths] if isinstance(paths, str) else paths
    check_spelling(paths)
    await access.enter()
    field = tab.chooser if index is None else await file_field_at(await access.element(index), index)
    if field is None and index is not None:
        tab.chooser = None
        await mouse.click(access, index)
        await tab.wait(lambda: tab.chooser, 2 * START_SECONDS)
        field = tab.chooser
    if field is None:
        raise CuError(
            "no file chooser is open" if index is None else f"element {index} opened no file chooser"
        )
    document = await access.enter(field.document)
    if len(paths) > 1 and not field.is_multiple:
        raise BadInput(f"the field takes one file, not {len(paths)}")
    if (origin := await access.origin_of(document)) is None:
        raise CuError("files cannot be given to a blank page")
    files = await approved_files(access, origin, paths)
    async with access.acting():
        await access.before_input(document)
        await set_files(field, files)
