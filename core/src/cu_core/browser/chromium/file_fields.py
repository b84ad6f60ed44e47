"""Gives files to a page: through a file field, or by dropping them."""

from cu_core.browser.chromium.document import HANDLES, Document
from cu_core.browser.chromium.tab import FileChooser
from cu_core.browser.notices import ChooserNotice

_COPY = 1
_NOTE_CHANGE = (
    "function () { return [new Promise(done => {"
    " for (const type of ['input', 'cancel']) this.addEventListener(type, () => done(), {once: true}) })] }"
)


async def file_field_at(document: Document, index: int) -> FileChooser | None:
    """The file field with this index, or None if the element is something else."""
    if (handle := await document.handle("fileField", index)) is None:
        return None
    node = (await document.session.call("DOM.describeNode", objectId=handle))["node"]
    return FileChooser(document, node["backendNodeId"], "multiple" in node["attributes"][::2])


async def takes_folder(field: FileChooser) -> bool:
    node = (await field.document.session.call("DOM.describeNode", backendNodeId=field.backend_id))["node"]
    return "webkitdirectory" in node["attributes"][::2]


async def set_files(field: FileChooser, files: list[str]) -> None:
    await field.document.session.call("DOM.setFileInputFiles", files=files, backendNodeId=field.backend_id)
    tab = field.document.frame.tab
    tab.chooser = None
    tab.notices = [notice for notice in tab.notices if not isinstance(notice, ChooserNotice)]


async def set_folder(field: FileChooser, folder: str) -> None:
    """Chrome lists the folder after it has answered, so this waits for the field's event."""
    document, call = field.document, field.document.session.call
    await document.call("title")  # Any call makes the world.
    assert document.world
    [handle] = await document.resolve([field.backend_id], document.world)
    noted = await call(
        "Runtime.callFunctionOn", functionDeclaration=_NOTE_CHANGE, objectId=handle, objectGroup=HANDLES
    )
    await set_files(field, [folder])
    await call(
        "Runtime.callFunctionOn",
        functionDeclaration="function () { return this[0] }",
        objectId=noted["result"]["objectId"],
        awaitPromise=True,
    )
    document.drop_handles()


async def drop_files(document: Document, x: float, y: float, files: list[str]) -> bool:
    """Drop files on a point of the tab, if this document accepts them there. Returns whether it read them."""
    tab = document.frame.tab

    async def drag(kind: str) -> None:
        document.refuse_if_changed()
        data = {"items": [], "files": files, "dragOperationsMask": _COPY}
        await tab.session.call("Input.dispatchDragEvent", type=kind, x=x, y=y, data=data)

    async def seen(what: str) -> bool:
        await document.let_page_run(paint=True)
        return bool((await tab.browser_ui.call(document.frame, "watchDrop", True) or {}).get(what))

    await tab.browser_ui.call(document.frame, "watchDrop", True)
    is_dropped = False
    try:
        await drag("dragEnter")
        await document.let_page_run(paint=True)  # A page may show its drop zone only now.
        for _ in range(2):  # The first may only enter that zone.
            await drag("dragOver")
        if not await seen("isAccepted"):
            return False
        is_dropped = True
        await drag("drop")
        return await seen("isTaken") or not document.is_current
    finally:
        if not is_dropped:
            data = {"items": [], "dragOperationsMask": 0}
            tab.session.send("Input.dispatchDragEvent", type="dragCancel", x=x, y=y, data=data)
        tab.browser_ui.send(document.frame, "watchDrop", False)
