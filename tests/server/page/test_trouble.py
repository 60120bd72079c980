"""A server that stalls, stops or wants a token, and addresses that cannot be used."""

import signal

import pytest
from playwright.sync_api import expect

from tools.screenshot import served

from ..support import serving
from .support import follow, says, shows, visit


def test_a_suspended_server_shows_a_wait_and_no_old_hits(page, index):
    with serving(index.path) as client:
        visit(page, client.base_url, q="acorns")
        shows(page, "Oak")
        client.process.send_signal(signal.SIGSTOP)
        page.click(".title")
        expect(page.locator("#viewer")).to_contain_text("Waiting for the server")
        page.keyboard.press("Escape")
        expect(page).to_have_url(f"{client.base_url}?q=acorns")
        page.fill("#query", "violet")
        says(page, "Waiting for the server")
        shows(page)
        client.process.send_signal(signal.SIGCONT)
        shows(page, "rainbow")


def test_a_restart_with_a_new_token_brings_a_prompt_that_steals_no_keys(page, index):
    old, new = "the-first-token-of-this-test", "the-second-token-of-this-test"
    with served(index.path, "--token", old) as address:
        visit(page, address, q="acorns")
        page.fill("#token", "wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#unlock")).to_contain_text("refused")
        page.keyboard.type(f"{old}\n")
        shows(page, "Oak")
    expect(page.locator("#size")).to_have_text("Not connected")
    page.fill("#query", "vio")
    says(page, "still running")
    with served(index.path, "--token", new, "--port", address.rpartition(":")[2].strip("/")):
        expect(page.get_by_text("This server needs a token")).to_be_visible()
        page.keyboard.type("let")
        expect(page.locator("#query")).to_have_value("violet")
        expect(page.locator("body")).not_to_contain_text("Bearer")
        page.fill("#token", new)
        page.keyboard.press("Enter")
        shows(page, "rainbow")
        assert new not in page.url


@pytest.mark.parametrize(
    ("parameters", "words", "way_on"),
    [
        ({"to.year": "soon"}, "year takes a whole number, and “soon” is not one", "Remove the filter"),
        ({"is.year": 2**70}, "year takes a whole number", "Remove the filter"),
        ({"from.planted": "2023-02-30"}, "planted takes a date", "Remove the filter"),
        ({"in.girth": "a..b"}, "girth takes a number", "Remove the filter"),
        ({"is.colour": "red"}, "no filter named “colour”", "Remove the filter"),
        ({"to.year": 1}, "No results with these filters", "Clear the filters"),
        *(({"page": page}, "no such page", "Go to the first page") for page in (9, "two", -1, 10**30)),
        ({"similar": "gone"}, "no longer in the index", "Back to the search"),
        ({"doc": "gone"}, "no longer in the index", "Back to the results"),
    ],
)
def test_a_bad_address_gets_plain_words_and_a_way_on(page, records, parameters, words, way_on):
    visit(page, records, q="acorns", **parameters)
    expect(page.get_by_text(words)).to_be_visible()
    follow(page, way_on)
    expect(page.get_by_text(words)).to_be_hidden()
    shows(page, "Oak")
