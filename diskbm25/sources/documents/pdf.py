"""PDF, a page at a time, through PDFium."""

from contextlib import closing

import pypdfium2 as pdfium

from ..readers.content import Content, Line, Unreadable

_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read(path: str) -> list[Content]:
    try:
        with open(path, "rb") as file, pdfium.PdfDocument(file) as pdf:
            title = pdf.get_metadata_value("Title")
            texts = [_text(pdf, index) for index in range(len(pdf))]
    except pdfium.PdfiumError as error:
        raise Unreadable("it is locked" if error.err_code in _LOCKED else "it is damaged, or is not a PDF") from error
    pages = [
        Content(title, [Line(line) for line in text.replace("\ufffe", "").splitlines()], {"page": number})
        for number, text in enumerate(texts, 1)
        if text.strip()
    ]
    if not pages:
        raise Unreadable("it has no text; if it is a scan, run OCR on it first")
    return pages


def _text(pdf: pdfium.PdfDocument, index: int) -> str:
    with closing(pdf[index]) as page:
        return str(page.get_textpage().get_text_range())
