"""The text of a document that is a PDF."""

import base64

from cu_core.browser.chromium.document import Document
from cu_core.errors import CuError
from cu_core.system import pdf_text


async def pages_shown(document: Document) -> list[str]:
    """Chrome's viewer gives no text, so the file is taken from its cache, or fetched again."""
    if document.pdf_pages is None:
        if not document.frame.parent and document.frame.tab.is_form_result:
            raise CuError(
                "this PDF is the answer to a form, so it cannot be fetched again. Take a screenshot."
            )
        if not (data := await document.call("pdfData", pdf_text.MAX_BYTES)):
            raise CuError(
                f"the PDF is over {pdf_text.MAX_BYTES >> 20} MiB, or its site would not send it again"
            )
        document.pdf_pages = await pdf_text.pages_of(base64.b64decode(data))
    return document.pdf_pages
