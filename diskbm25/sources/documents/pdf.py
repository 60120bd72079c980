"""PDF, a page at a time, through PDFium."""

from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from ..readers.content import Content, Line, Unreadable
from .archives import LOCKED
from .titles import stated_title
from .typesetting import as_written

_LOCKS = pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY


def read(path: str) -> Iterator[Content]:
    try:
        with open(path, "rb") as file, closing(pdfium.PdfDocument(file)) as pdf:
            title = _title(pdf)
            pages = as_written([_text(pdf, index) for index in range(len(pdf))])
    except pdfium.PdfiumError as error:
        raise Unreadable(LOCKED if error.err_code in _LOCKS else "it is damaged, or is not a PDF") from error
    if not any(map(str.strip, pages)):
        raise Unreadable("it has no text; if it is a scan, run OCR on it")
    for number, text in enumerate(pages, 1):
        yield Content(title, [Line(line.rstrip()) for line in text.strip().split("\n")], {"page": number})


def _title(pdf: pdfium.PdfDocument) -> str:
    try:
        return stated_title(pdf.get_metadata_value("Title"))
    except UnicodeError:
        return ""


def _text(pdf: pdfium.PdfDocument, index: int) -> str:
    """Gives a page's text, or nothing if it is damaged, so that the other pages are still read."""
    try:
        with closing(pdf[index]) as page:
            return str(page.get_textpage().get_text_range())
    except pdfium.PdfiumError:
        return ""
