"""Small files of each kind, and what the readers make of them."""

import sys
import zipfile
from pathlib import Path

import pytest

from diskbm25.sources.documents import reader_for

SAMPLES = Path(__file__).parent / "samples"
NEW_CALAMINE = pytest.mark.skipif(sys.version_info < (3, 11), reason="the calamine for Python 3.10 aborts at this")

_ODF = {name: name for name in ("office", "text", "table", "style", "presentation")}
_ODF |= {"draw": "drawing", "number": "datastyle", "svg": "svg-compatible", "fo": "xsl-fo-compatible"}


def read(path):
    return list(reader_for(path.suffix)(str(path)))


def texts(content):
    return [line.text for line in content.lines if line.text]


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def flat_document(kind, body, styles=""):
    """An OpenDocument file as one piece of XML."""
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in _ODF.items())
    return (
        f'<?xml version="1.0"?><office:document {names} xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2" office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{styles}<office:body>{body}</office:body>'
        "</office:document>"
    )
