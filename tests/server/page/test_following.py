"""An open page, while the folder under it is edited."""

import pytest
from playwright.sync_api import expect

from tools.screenshot import served

from .support import follow, index_folder, shows, visit


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


def paragraphs(numbers):
    return "".join(f"Entry {n} of the log says that the otter was at stone{n}.\n\n" for n in numbers)


def top_of(locator):
    return pytest.approx(locator.bounding_box()["y"], abs=1.5)


def test_the_list_follows_and_keeps_its_place(page, notes):
    for n in range(9):
        (notes / f"note{n}.txt").write_text("An otter. " + "Water. " * (30 + n))
    with served(index_folder(notes), "--watch", str(notes)) as address:
        visit(page, address, q="otter")
        reading = page.get_by_role("link", name="note5")
        reading.evaluate("node => { node.focus(); node.scrollIntoView({block: 'center'}); }")
        top = top_of(reading)
        (notes / "new.txt").write_text("Otter, otter.")
        expect(page.locator("#summary b")).to_have_text("10 files")
        expect(reading).to_be_focused()
        assert reading.bounding_box()["y"] == top
        (notes / "note0.txt").unlink()
        (notes / "note1.txt").write_text("Gone fishing.")
        shows(page, "new", *(f"note{n}" for n in range(2, 9)))
        expect(page.locator("#size")).to_have_text("9 documents")


def test_the_viewer_follows_and_keeps_its_place(page, notes):
    (notes / "log.txt").write_text(paragraphs(range(200)))
    with served(index_folder(notes), "--watch", str(notes)) as address:
        visit(page, address, q="stone120 ")
        follow(page, "log")
        expect(page.locator("#match")).to_have_text("1 of 1 · line 241")
        top = top_of(page.locator(".current"))
        (notes / "log.txt").write_text(paragraphs([*range(300, 330), *range(200)]))
        expect(page.locator("#match")).to_have_text("1 of 1 · line 301")
        assert page.locator(".current").bounding_box()["y"] == top
        (notes / "log.txt").unlink()
        expect(page.locator("#viewer-title")).to_have_text("This document is no longer in the index")


def test_a_passage_is_followed_when_an_edit_renumbers_it(page, notes):
    (notes / "log.txt").write_text(paragraphs(range(5)))
    with served(index_folder(notes, "--passages", "15"), "--watch", str(notes)) as address:
        visit(page, address, q="stone3 ")
        follow(page, "log")
        expect(page.locator("#match")).to_have_text("1 of 1 · line 7")
        (notes / "log.txt").write_text(paragraphs([8, 9, *range(5)]))
        expect(page.locator("#match")).to_have_text("1 of 1 · line 11")
        expect(page.locator("#viewer .text")).to_have_text(paragraphs([3]))
        page.keyboard.press("Escape")
        expect(page.locator(".place")).to_have_text(["line 11"])
        follow(page, "log")
        expect(page.locator("#viewer")).to_be_visible()
        expect(page.locator("#viewer .text")).to_have_text(paragraphs([3]))
