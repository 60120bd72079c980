"""The indexes that the page is tested on, and ways to look at it."""

import os
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
HOSTILE_ID = f"javascript:alert(3)/../?a=1&b=#{MARKUP} %41+"
FAMILY, FLAG = "👨‍👩‍👧‍👦", "🇳🇴"
LONG_TITLE = "On the keeping of bees in towns, " * 4 + "and other matters."
LONG_TERMS = ["electroencephalograph", "electroencephalogram", "electroencephalographist"]
FILTERS = {"year": int, "tags": str, "tall": bool, "girth": float, "planted": date, "seen": datetime, MARKUP: str}
OAK = {"year": 2**60 + 1, "tall": True, "girth": 2.5, "planted": "1990-05-01", "seen": "2024-03-01T18:00:00"}
RECORDS = [
    {"id": "oak", "title": "Oak", "text": "🌳🌳 A hardwood tree that bears acorns.", "tags": ["timber"], **OAK},
    {"id": "ash", "title": "Ash", "text": "A big old hardwood tree, paler than oak.", "year": 2**60, "tall": False},
    {"id": "elm", "title": "Elm", "text": "A hardwood for boats.", "tags": ["timber", "rare"]},
    {"id": HOSTILE_ID, "title": MARKUP, "text": f"hostile {MARKUP} {'w' * 150}", MARKUP: MARKUP, "deep": {"a": [1]}},
    {"id": "rainbow", "text": "red orange yellow green blue indigo violet"},
    {"id": "brain", "text": " ".join(LONG_TERMS)},
    {"id": "bees", "title": LONG_TITLE, "text": "Hives on a roof. " * 200},
    {"id": "family", "text": f"{FAMILY * 60}reunion{FLAG * 200}", "tags": [f"x{FAMILY * 20}"]},
    {"id": "arabic", "title": "Python لغة برمجة سهلة التعلم", "text": "Python هي لغة برمجة عالية المستوى."},
    {"id": "english", "title": "سلام is a greeting", "text": "سلام is said in Python meetings."},
    *({"id": f"fern-{n}", "text": "fern"} for n in range(43)),
]
DEEP = "projects/" + "a-folder-with-a-rather-long-name/" * 4 + "minutes-of-the-meeting.txt"
# This gives the rules that axe finds broken, each with the nodes that break it.
AUDIT = "axe.run().then((found) => found.violations.map(({id, nodes}) => [id, nodes.map((node) => node.html)]))"
IS_IN_VIEW = """(node) => {
    const {left, top, height} = node.getClientRects()[0];
    return node.contains(document.elementFromPoint(left + 2, top + height / 2));
}"""
FITS = "(node) => node.scrollWidth <= node.clientWidth"


def axe_source():
    if "AXE_CORE" not in os.environ:
        pytest.skip("AXE_CORE does not name the axe.min.js of npm's axe-core")
    return Path(os.environ["AXE_CORE"]).read_text(encoding="utf-8")


def index_folder(folder, *flags):
    """Gives the path of the index."""
    path = str(folder.with_suffix(".idx"))
    subprocess.run([sys.executable, "-m", "diskbm25", "index", path, folder, *flags], capture_output=True, check=True)
    return path


def visit(page, address, /, **parameters):
    page.goto(f"{address}?{urlencode(parameters)}")


def shows(page, *titles):
    expect(page.locator(".title")).to_have_text(list(titles))


def says(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def rows(page, key):
    return page.locator(f"fieldset[name='{key}'] .choice")


def ferns(start, end):
    return [f"fern-{n}" for n in range(start, end)]
