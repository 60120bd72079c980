"""The view in which papers are picked for a paragraph."""

import re

import pytest
from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import served

from ...drafts.conftest import ADAM, DROPOUT, UNITS, index_sample
from .support import AUDIT, FITS, MARKUP, axe_source, follow

TEXT = rf"🌳 {UNITS} in a network~\citep{{TODO,{ADAM}}}. Sourdough rises [?]."


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with Index.open(index_sample(tmp_path_factory.mktemp("citing") / "papers.idx")) as index:
        index.add([{"id": MARKUP, "title": f"Hostile {MARKUP}", "authors": [MARKUP]}])
        return index.path


@pytest.fixture(scope="module")
def papers(path):
    with served(path) as address:
        yield address


def find(page, text):
    page.get_by_label("Your paragraph").fill(text)
    page.get_by_label("Match by").select_option("bm25")
    page.get_by_label("Your paragraph").press("Control+Enter")


def test_the_text_and_the_entries_follow_the_picks(page, papers):
    page.goto(papers)
    follow(page, "Find citations")
    find(page, TEXT)
    filled, entries = page.locator("#filled"), page.get_by_label("BibTeX entries")
    expect(filled).to_have_value(TEXT.replace("TODO", DROPOUT))
    expect(entries).to_have_value(re.compile(rf"{DROPOUT}[^@]*@\w+\{{{ADAM}"))
    expect(page.locator("#progress")).to_have_text("2 open markers, 1 weak.")
    expect(page.locator(".weak")).to_have_text("Weak match")
    page.get_by_role("radio", name="Dropout").first.press("ArrowDown")
    expect(filled).to_have_value(TEXT.replace("TODO", "hochreiter_long_1997"))
    expect(entries).to_have_value(re.compile("hochreiter_long_1997"))
    page.get_by_role("radio", name="Leave it open").first.check()
    expect(filled).to_have_value(TEXT)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy the text").click()
    expect(page.locator("#copied")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == TEXT


def test_markup_stays_text(page, papers):
    page.goto(f"{papers}cite")
    find(page, text := rf"Hostile {MARKUP} \cite{{{MARKUP}!}}")
    for part in "legend", ".context", ".paper >> nth=0":
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.get_by_role("radio").first).to_be_disabled()
    expect(page.locator("#filled")).to_have_value(text)
    expect(page.locator("main img, main script")).to_have_count(0)


def test_no_marker_and_a_refusal_are_told(page, papers):
    page.goto(f"{papers}cite")
    find(page, rf"Right \cite{{{ADAM}}}.")
    expect(page.locator("#progress")).to_contain_text("no open marker")
    find(page, "[?]\n\n" * 201)
    expect(page.get_by_role("alert")).to_contain_text("send it in parts")
    expect(page.locator("#choosing")).to_be_hidden()


def test_a_token_is_asked_for(page, path):
    with served(path, "--token", "sesame") as address:
        page.goto(f"{address}cite")
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Your paragraph")).to_be_focused()
        find(page, TEXT)
        expect(page.locator(".marker")).to_have_count(2)


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (320, "dark")])
def test_it_fits_and_passes_an_audit(page, papers, width, scheme):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{papers}cite")
    find(page, TEXT)
    expect(page.get_by_label("BibTeX entries")).not_to_have_value("")
    page.evaluate(axe_source())
    found = page.evaluate(AUDIT), page.locator("html").evaluate(FITS)
    page.emulate_media(color_scheme="light")
    assert found == ([], True)
