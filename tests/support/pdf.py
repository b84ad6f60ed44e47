"""Small PDFs, with a line of text on each page."""

import io

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def _named(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(each) if isinstance(each, str) else each
            for key, each in entries.items()
        }
    )


def pdf_of(*texts):
    writer, file = PdfWriter(), io.BytesIO()
    for text in texts:
        page, drawing = writer.add_blank_page(600, 800), StreamObject()
        font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        drawing.set_data(f"BT /F1 18 Tf 60 720 Td ({text}) Tj ET".encode())
        page.replace_contents(drawing)
    writer.write(file)
    return file.getvalue()
