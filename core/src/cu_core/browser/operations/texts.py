"""Operations that give text to read: the page's, and a download's."""

from pathlib import Path
from typing import Annotated

import anyio.to_thread
from msgspec import Meta

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, Unanswered
from cu_core.browser.operations import pdfs
from cu_core.browser.operations.navigation import DownloadedFile, wait_for_download
from cu_core.browser.operations.reading import words_for_gaps
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Area, Count, TimeoutMs
from cu_core.operations.results import Matches
from cu_core.system import pdf_text
from cu_core.ui.parts import PART, part_of

MAX_FILE_BYTES = 16 * 2**20
_HAS_THE_FILE = "`download` prints the file's path"


@operation("tab.getText", "read", Command(fields={"within": "within"}))
async def get_text(
    access: TabAccess,
    *,
    within: Annotated[Area | None, "only this part"] = None,
    urls: Annotated[bool, "add the addresses of links"] = False,
    start: Annotated[int, Meta(ge=0), "the first character"] = 0,
    length: Annotated[Count, "how many characters"] = PART,
) -> Matches:
    """The page or the PDF as Markdown. A part ends by saying where the next starts. In a cell, `{emit: false}` returns
    all of it.
    """
    gaps: set[str] = set()
    document = await (access.enter() if within is None else access.element(within))
    text = await _markdown(access, document, within, urls, gaps)
    remarks = words_for_gaps(gaps) or ["There is no text here. A screenshot may show some."] * (not text)
    return Matches(part_of(text, start, length, remarks))


async def _markdown(
    access: TabAccess, document: Document, within: int | None, urls: bool, gaps: set[str]
) -> str:
    await document.introduce_frames()
    found = await document.call("readMarkdown", within, urls)
    if found is None:
        return pdf_text.as_markdown(await pdfs.pages_shown(document))
    gaps.update(found["gaps"])
    parts, frames = found["parts"], access.tab.frames.by_id
    inner = await access.refusals([frames[each] for each in parts[1::2] if each in frames])
    for place in range(1, len(parts), 2):
        child, refused = inner.get(frames.get(parts[place]), (None, ""))  # type: ignore[arg-type]
        try:
            parts[place] = (
                f"[A frame of {refused}, which is not approved.]"
                if refused
                else await _markdown(access, child, None, urls, gaps)
                if child
                else ""
            )
        except (DocumentChanged, Unanswered):
            parts[place] = "[A frame that is loading, or does not answer.]"
    document.refuse_if_changed()
    return "".join(parts).strip()


@operation("tab.getDownload", "wait", not_in_commands=_HAS_THE_FILE)
async def get_download(access: TabAccess, *, timeout: TimeoutMs = 20_000) -> DownloadedFile:
    """The tab's latest download once it has ended, as `{path(), suggestedFilename(), text()}`."""
    approved = [place for place, each in enumerate(access.tab.downloads) if each.state != "not approved"]
    return await wait_for_download(access, timeout, approved[-1] if approved else None)


@operation("download.text", "read", not_in_commands=_HAS_THE_FILE)
async def download_text(access: TabAccess, path: str, *, encoding: str = "utf-8-sig") -> str:
    """The text of a text file, a CSV file or a PDF that this tab downloaded."""
    if (download := next((each for each in access.tab.downloads if each.path == path), None)) is None:
        raise BadInput("this tab has downloaded no such file")
    for site in download.sites:
        await access.require_site(site)
    try:
        data = await anyio.to_thread.run_sync(_start_of, Path(path))
        if data.startswith(b"%PDF-") and len(data) <= pdf_text.MAX_BYTES:
            return pdf_text.as_markdown(await pdf_text.pages_of(data))
        if len(data) > MAX_FILE_BYTES:
            limits = f"{MAX_FILE_BYTES >> 20} MiB of text, or {pdf_text.MAX_BYTES >> 20} MiB of PDF"
            raise CuError(f"the file is over the limit of {limits}")
        return data.decode(encoding)
    except OSError as error:
        raise CuError(f"the download cannot be read: {error.strerror}") from None
    except (UnicodeError, LookupError):
        raise BadInput(
            f'the file is not a PDF, nor text in {encoding[:40]!r}. For other text, pass {{encoding: "utf-16"}} or the like.'
        ) from None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(pdf_text.MAX_BYTES + 1)
