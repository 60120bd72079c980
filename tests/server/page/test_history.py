"""Back, Forward and the keyboard's place."""

import re

from playwright.sync_api import expect

from .support import IS_IN_VIEW, ferns, follow, shows, visit


def test_paging_and_reloading(page, records):
    visit(page, records, q="fern", page=4)
    expect(page.locator("#pages")).to_contain_text("Page 4 of 5")
    follow(page, "Next")
    shows(page, *ferns(40, 43))
    page.reload()
    shows(page, *ferns(40, 43))
    expect(page.locator("#pages a")).to_have_text(["Previous"])
    page.go_back()
    shows(page, *ferns(30, 40))


def test_both_ways_back_from_more_like_this_lead_to_the_hit(page, records):
    visit(page, records, q="fern", page=4)
    hit = page.locator("li", has=page.locator(".title", has_text="fern-38"))
    for go_back, focused in ((page.go_back, ".actions a"), (lambda: follow(page, "Back to the search"), ".title")):
        hit.get_by_text("More like this").click()
        shows(page, *ferns(0, 10))
        go_back()
        shows(page, *ferns(30, 40))
        expect(hit.locator(focused)).to_be_focused()
        assert hit.locator(focused).evaluate(IS_IN_VIEW)


def test_back_retraces_searches_that_were_typed_with_no_enter(browser, records):
    page = browser.new_page()  # A clock cannot be taken out of a tab again.
    page.clock.install(time=0)
    visit(page, records, q="violet")
    shows(page, "rainbow")
    page.clock.pause_at(3600)  # From here on, only the test decides how long a pause is.
    for text, pause in {"boa": 100, "boats": 100, "acorns": 2000, "acorns paler": 100}.items():
        page.fill("#query", text)
        page.clock.run_for(pause)
    page.clock.resume()
    shows(page, "Oak", "Ash")
    for text, title in {"acorns": "Oak", "boats": "Elm", "violet": "rainbow"}.items():
        page.go_back()
        expect(page.locator("#query")).to_have_value(text)
        shows(page, title)
    page.close()


def test_back_does_not_reopen_hits_that_were_closed(page, records):
    visit(page, records, q="violet")
    page.fill("#query", "hardwood")
    closings = {
        "Oak": lambda: page.keyboard.press("Escape"),
        "Ash": page.get_by_role("button", name="Close").click,
        "Elm": lambda: page.mouse.click(5, 5),
    }
    for title, close in closings.items():
        follow(page, title)
        expect(page.locator("#viewer-title")).to_have_text(title)
        expect(page.locator("#viewer")).to_be_visible()
        close()
        expect(page).not_to_have_url(re.compile("doc="))
    page.go_back()
    shows(page, "rainbow")
    expect(page.locator("#viewer")).to_be_hidden()


def test_by_keyboard_alone(page, records):
    visit(page, records, q="oak")
    shows(page, "Oak", "Ash")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#viewer")).to_contain_text(str(2**60 + 1))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("doc="))
    expect(page.locator(".title").first).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    shows(page, "Ash", "Elm")
    expect(page.locator(".title").first).to_be_focused()
    page.keyboard.type("/violet")
    shows(page, "rainbow")
