"""Small screens, other scripts, and accessibility."""

import re

import pytest
from playwright.sync_api import expect

from .support import AUDIT, FAMILY, FITS, FLAG, LONG_TERMS, LONG_TITLE, axe_source, follow, shows, visit

PHONE = {"width": 375, "height": 667}


@pytest.mark.parametrize("way", ["touch", "keyboard"])
def test_long_terms_that_start_alike_can_be_read_in_full(page, records, way):
    page.set_viewport_size(PHONE)
    visit(page, records, q=" ".join(LONG_TERMS) + " ")
    shows(page, "brain")
    if way == "touch":
        page.tap(".score summary")
    else:
        for key in ("ArrowDown", "Tab", "Enter"):
            page.keyboard.press(key)
    expect(page.locator(".bar bdi")).to_have_text(LONG_TERMS)
    for bar in page.locator(".bar").all():
        assert bar.locator("bdi").evaluate(FITS)
        expect(bar.get_by_text("here, and in 1 of")).to_be_in_viewport()


def test_a_long_title_leaves_room_to_read(page, records):
    page.set_viewport_size(PHONE)
    visit(page, records, q="hives")
    assert page.locator(".title").bounding_box()["height"] < 60
    page.click(".title")
    expect(page.locator("#viewer-body")).to_contain_text(LONG_TITLE)
    assert page.locator("#viewer-body").bounding_box()["height"] > 0.7 * PHONE["height"]


def test_a_long_path_keeps_the_files_name(page, files):
    page.set_viewport_size(PHONE)
    visit(page, files, q="quorum")
    for place in ("#hits", "#viewer"):
        name = page.locator(f"{place} .name")
        expect(name).to_have_text("minutes-of-the-meeting.txt")
        expect(name).to_be_in_viewport(ratio=1)
        page.locator(".title").dispatch_event("click")


def test_cuts_leave_whole_characters(page, records):
    visit(page, records, q="reunion")
    expect(page.locator(".snippet")).to_have_text(re.compile(f"^…(?:{FAMILY})+reunion(?:{FLAG})+…$"))
    expect(page.locator(".details bdi")).to_have_text(re.compile(f"^x(?:{FAMILY})+…$"))


def test_text_runs_the_way_of_its_main_script(page, records):
    for id, query, direction in (("arabic", "برمجة", "rtl"), ("english", "greeting", "ltr")):
        visit(page, records, q=query, doc=id)
        for selector in (".title", ".snippet", "#viewer-title", "#viewer .text"):
            expect(page.locator(selector)).to_have_css("direction", direction)


def test_nothing_is_wider_than_a_small_phone(page, records):
    page.set_viewport_size({"width": 320, "height": 640})
    visit(page, records, q="hostile oak", exclude="fern")
    page.get_by_text("Filters 1").click()
    follow(page, "script")
    expect(page.locator("#viewer dd").first).to_be_visible()
    for selector in ("html", "#viewer .head", "#viewer-body"):
        assert page.locator(selector).evaluate(FITS)


@pytest.mark.parametrize(("scheme", "size"), [("light", {"width": 1100, "height": 700}), ("dark", PHONE)])
def test_axe_finds_no_fault(page, files, scheme, size):
    def audit(ready):
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate(f"{axe_source()}; {AUDIT}") == []

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)
    visit(page, files, q="kingfisher her")
    expect(page.locator("html")).to_have_css(
        "background-color", re.compile(r"rgb\(2\d\d" if scheme == "light" else r"rgb\(\d\d,")
    )
    page.locator("#narrowing").evaluate("node => node.open = true")
    page.locator(".score summary").first.click()
    expect(page.locator(".count").first).to_be_visible()
    audit(".bar")
    follow(page, "Walks")
    audit(".current")
    visit(page, files, q="herron", page=7)
    audit(".notice a")
    page.click("#show-skipped")
    audit("#skipped li")
