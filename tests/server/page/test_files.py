"""A folder's files in the list and in the viewer."""

import re

from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import served

from .support import IS_IN_VIEW, follow, index_folder, shows, visit


def test_a_match_is_placed_by_its_line_or_page(page, files, folder):
    last = (folder / "reference.txt").read_text(encoding="utf-8").count("\n")
    for query, place in {"kingfisher": "line 40", "rooks": "page 3", "colophon": f"line {last:,}"}.items():
        visit(page, files, q=query)
        expect(page.locator(".place")).to_have_text([place])
        page.click(".title")
        expect(page.locator("#match")).to_have_text(f"1 of 1 · {place}")
        assert page.locator(".current").evaluate(IS_IN_VIEW)


def test_a_long_document_opens_at_its_first_match_with_all_marked(page, files, folder):
    with Index(folder.with_suffix(".idx")) as index:
        texts = {name: (folder / name).read_text(encoding="utf-8") for name in ("reference.txt", "classes.txt")}
        spans = {name: index.highlight(text, "metaclass").spans for name, text in texts.items()}
    visit(page, files, q="metaclass ")
    for name, text in texts.items():
        lines = [text.count("\n", 0, start) + 1 for start, _ in spans[name]]
        page.locator("li", has_text=name).locator(".title").click()
        expect(page.locator("#viewer-body mark")).to_have_count(len(lines))
        for key, position in (("Shift", 0), ("n", 1), ("p", 0), ("p", len(lines) - 1)):
            page.keyboard.press(key)
            expect(page.locator("#match")).to_have_text(f"{position + 1} of {len(lines)} · line {lines[position]:,}")
            assert page.locator(".current").evaluate(IS_IN_VIEW)
        page.get_by_label("Previous match").click()
        expect(page.locator("#match")).to_contain_text(f"{len(lines) - 1} of")
        page.click("#viewer summary")
        expect(page.locator("#viewer .bar bdi")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page).not_to_have_url(re.compile("doc="))


def test_a_line_in_the_list_opens_the_document_there(page, files):
    visit(page, files, q="metaclass prepare namespace ")
    place = page.locator(".place").first
    line = place.text_content()
    place.click()
    expect(page.locator("#match")).to_have_text(re.compile(rf"^(?!1 of).* · {line}$"))


def test_a_files_passages_are_grouped(page, files):
    visit(page, files, q="heron")
    shows(page, "Birds")
    expect(page.locator("#summary b")).to_have_text("1 file")
    expect(page.locator(".place")).to_have_text(["page 2", "page 4", "page 5"])
    follow(page, "2 more passages")
    expect(page.locator(".place")).to_have_text([f"page {n}" for n in (2, 4, 5, 6, 7)])
    follow(page, "All files")
    shows(page, "Birds")


def test_a_mailboxs_messages_are_grouped_when_the_first_is_the_best(page, tmp_path):
    (folder := tmp_path / "mail").mkdir()
    head = "From a@example.org Tue Mar  5 10:00:00 2024\nDate: 5 Mar 2024 10:00:00 +0000\n\n"
    (folder / "in.mbox").write_text(f"{head}Saplings, saplings.\n\n{head}The saplings are late.\n")
    (folder / "note.md").write_text("---\ndate: 2024-01-01\n---\nOak")
    with served(index_folder(folder)) as address:
        visit(page, address, q="saplings")
        expect(page.locator(".place")).to_have_text(["line 1", "line 6"])
        expect(page.locator("#hits .details")).to_contain_text("date: Mar 5, 2024")


def test_a_file_is_found_by_its_name(page, files):
    visit(page, files, q="walks")
    expect(page.locator(".name mark")).to_have_text(["walks"])


def test_skipped_files_are_listed_with_their_reasons(page, files):
    visit(page, files)
    page.get_by_role("button", name="1 file skipped").click()
    expect(page.locator("#skipped .name")).to_have_text(["torn.pdf"])
    expect(page.locator("#skipped .small")).to_have_text(re.compile("damaged|PDF"))
