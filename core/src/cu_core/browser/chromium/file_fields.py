"""Gives files to a page's file field."""

from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.tab import FileChooser
from cu_core.browser.notices import ChooserNotice


async def file_field_at(document: Document, index: int) -> FileChooser | None:
    """The file field with this index, or None if the element is something else."""
    if (handle := await document.handle("fileField", index)) is None:
        return None
    node = (await document.session.call("DOM.describeNode", objectId=handle))["node"]
    return FileChooser(document, node["backendNodeId"], "multiple" in node["attributes"][::2])


async def set_files(field: FileChooser, files: list[str]) -> None:
    await field.document.session.call("DOM.setFileInputFiles", files=files, backendNodeId=field.backend_id)
    tab = field.document.frame.tab
    tab.chooser = None
    tab.notices = [notice for notice in tab.notices if not isinstance(notice, ChooserNotice)]
