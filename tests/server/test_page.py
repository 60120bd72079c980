"""The search page, in Chromium, against a real server."""

import re
import shutil
from datetime import date, datetime
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import chromium, served

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
HOSTILE_ID = f"javascript:alert(3)/../?a=1&b=#{MARKUP} %41+"
FILTERS = {"year": int, "tags": str, "tall": bool, "girth": float, "planted": date, "seen": datetime, MARKUP: str}
OAK = {"year": 2**60 + 1, "tall": True, "girth": 2.5, "planted": "1990-05-01", "seen": "2024-03-01T18:00:00"}
DOCUMENTS = [
    {"id": "oak", "title": "Oak", "text": "🌳🌳 A hardwood tree that bears acorns.", "tags": ["timber"], **OAK},
    {"id": "ash", "title": "Ash", "text": "A big old hardwood tree, paler than oak.", "year": 2**60, "tall": False},
    {"id": HOSTILE_ID, "title": MARKUP, "text": f"hostile {MARKUP} {'w' * 150}", MARKUP: MARKUP, "deep": {"a": [1]}},
    {"id": "rainbow", "text": "red orange yellow green blue indigo violet"},
    *({"id": f"fern-{n}", "text": "fern"} for n in range(23)),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index.create(tmp_path_factory.mktemp("page"), fields={"title": 2, "text": 1}, filters=FILTERS) as index:
        index.add(DOCUMENTS)
        yield index


@pytest.fixture(scope="module")
def address(index):
    with served(index.path) as address:
        yield address


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def page(tab):
    """Fails the test on a script error, an alert, a breach of the content policy or a request to another host."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "request": lambda request: re.match("http://127.0.0.1:|data:", request.url) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1000, "height": 700})
    yield tab
    tab.unroute_all()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def visit(page, address):
    return lambda **parameters: page.goto(f"{address}?{urlencode(parameters)}")


def shows(page, *titles):
    expect(page.locator(".title")).to_have_text(list(titles))


def says(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def test_shards_are_searched_and_explained_as_one(page, tmp_path):
    for document in DOCUMENTS[:2]:
        with Index.create(tmp_path / document["id"], fields=["title", "text"], filters=FILTERS) as shard:
            shard.add([document])
    with served(f"{tmp_path / 'ash'},{tmp_path / 'oak'}") as address:
        page.goto(f"{address}?q=oak")
        shows(page, "Oak", "Ash")
        expect(page.locator("#size")).to_have_text("2 documents")
        expect(page.locator(".bar")).to_have_count(2)
        page.goto(f"{address}?similar=oak")
        shows(page, "Ash")


def test_typing_shows_hits_with_highlights_and_bars(page, visit, index):
    visit()
    says(page, "Type to search")
    page.keyboard.type("oak acorn")
    expect(page.locator("li").first.locator("mark")).to_have_text(["Oak", "acorns"])
    shows(page, "Oak", "Ash")
    expect(page.locator(".snippet").first).to_have_text(DOCUMENTS[0]["text"])
    expect(page.locator("#summary")).to_have_text(re.compile(r"^2 results · [\d.]+ ms$"))
    explanation, top = index.explain("oak acorn", "oak"), page.locator("li").first
    expect(top.locator(".total")).to_have_text(f"Score{explanation.score:.2f}")
    for term in explanation.terms:
        bar = top.locator(".bar", has_text=term.term)
        expect(bar).to_have_text(f"{term.term}{term.share:.2f}")
        drawn = bar.locator(".length").bounding_box()["width"] / bar.locator(".track").bounding_box()["width"]
        assert drawn == pytest.approx(term.share / explanation.score, abs=0.01)
    page.fill("#query", DOCUMENTS[3]["text"])
    expect(page.locator(".bar bdi")).to_have_text(["red", "orang", "yellow", "green", "3 more"])


def test_nested_filters_and_those_of_any_type(page, tmp_path):
    with Index.create(tmp_path, fields=["at.text"], filters={"at.year": int, "meta.*": "any", "size": "any"}) as index:
        index.add({"id": "a", "at": [{"text": "old oak", "year": 1999}], "meta": {"code": 7}, "size": True})
        index.add({"id": "b", "at": {"text": "old oak"}, "meta": {"code": "7"}, "size": "big"})
        index.add({"id": "c", "at": {"text": "old oak"}, "meta": {"code": 8}})
    with served(index.path) as address:
        page.goto(f"{address}?q=oak&is.meta.*=7")
        shows(page, "a", "b", "c")
        page.fill("[name='key.meta.*']", "code")
        shows(page, "a", "b")
        page.fill("[name='is.size']", "true")
        shows(page, "a")
        expect(page.locator(".details bdi")).to_have_text(["1999", "7", "size: true"])
        expect(page.locator(".snippet")).to_have_text("old oak")


def test_filters_of_every_type(page, visit):
    visit(q="tree", **{"is.tall": "false"})
    shows(page, "Ash")
    page.select_option("[name='is.tall']", "")
    for name, value in {
        "from.year": str(2**60 + 1),
        "is.tags": "timber",
        "to.girth": "2.5",
        "from.planted": "1990-05-01",
        "to.seen": "2024-03-01",
        "exclude": "paler",
    }.items():
        shows(page, "Oak", "Ash")
        page.fill(f"[name='{name}']", value)
        shows(page, "Oak")
        page.fill(f"[name='{name}']", "")
    page.fill("[name='to.year']", "soon")
    says(page, "takes a whole number")
    page.fill("[name='to.year']", "1")
    follow(page, "Clear the filters")
    shows(page, "Oak", "Ash")
    page.fill("#query", "tree acorns")
    page.select_option("[name=match]", "all")
    shows(page, "Oak")


def test_paging_back_forward_and_reload(page, visit):
    visit(q="acorns")
    shows(page, "Oak")
    page.fill("#query", "fer")
    says(page, "No results")
    page.keyboard.type("n")
    follow(page, "Next")
    expect(page.locator("#pages")).to_contain_text("Page 2 of 3")
    follow(page, "Next")
    shows(page, "fern-20", "fern-21", "fern-22")
    page.reload()
    shows(page, "fern-20", "fern-21", "fern-22")
    expect(page.locator("#pages a")).to_have_text(["Previous"])
    for _ in range(3):  # two pages, and one run of typing
        page.go_back()
    shows(page, "Oak")
    expect(page.locator("#query")).to_have_value("acorns")
    page.go_forward()
    shows(page, *(f"fern-{n}" for n in range(10)))
    visit(q="fern", page=9)
    says(page, "no such page")


def test_by_keyboard_to_a_document_and_others_like_it(page, visit):
    visit(q="oak")
    shows(page, "Oak", "Ash")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog")).to_contain_text(str(OAK["year"]))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("doc="))
    expect(page.locator(".title").first).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shows(page, "Ash")
    expect(page.locator(".title")).to_be_focused()
    page.keyboard.type("/violet")
    shows(page, "rainbow")
    for _ in range(3):
        page.go_back()
    expect(page.locator("#viewer-title")).to_be_visible()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()


def test_hostile_text_stays_text(page, visit):
    visit(q=f"hostile {MARKUP}", **{f"is.{MARKUP}": MARKUP})
    shows(page, MARKUP)
    expect(page.locator("#query")).to_have_value(f"hostile {MARKUP}")
    page.click(".title")
    expect(page.locator("dd")).to_contain_text([HOSTILE_ID, MARKUP, '"a": ['])
    assert page.locator("main img, dialog img, body script").count() == 0
    visit(similar=MARKUP, doc=MARKUP)
    says(page, MARKUP)
    expect(page.locator("dialog")).to_contain_text(MARKUP)
    assert page.locator("main img, dialog img, body script").count() == 0


@pytest.mark.parametrize("route", ["search", "explain"])
def test_a_slow_reply_never_replaces_a_newer_one(page, visit, route):
    held = []
    page.route(f"**/api/{route}?q=acorns*", lambda request: held.append(request))
    with page.expect_request(f"**/api/{route}?q=acorns*"):
        visit(q="acorns")
    page.fill("#query", "violet")
    shows(page, "rainbow")
    held[0].continue_()
    page.wait_for_timeout(200)
    assert page.locator(".title").all_text_contents() == ["rainbow"]


def test_a_lost_server_is_reported_and_can_be_tried_again(page, visit):
    page.route("**/api/*", lambda request: request.abort())
    visit(q="acorns")
    says(page, "still running")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    shows(page, "Oak")


def test_a_token_is_asked_for_and_an_empty_index_says_so(page, make_index):
    index, token = make_index(store=False), "a-token-for-this-test"
    with served(index.path, "--token", token) as address:
        page.goto(f"{address}?q=oak")
        page.fill("#token", "wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#unlock")).to_contain_text("refused")
        page.keyboard.type(f"{token}\n")
        says(page, "This index is empty")
        index.add([{"id": "new", "text": "oak"}])
        page.keyboard.press("Enter")
        shows(page, "new")
        expect(page.locator("#size")).to_have_text("1 document")
        page.click(".title")
        expect(page.locator("dialog")).to_contain_text("keeps only ids")
        assert token not in page.url


def test_phone_width_and_dark_mode(page, visit):
    def lightness(selector, property):
        colour = page.locator(selector).evaluate(f"node => getComputedStyle(node).{property}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    page.set_viewport_size({"width": 320, "height": 640})
    visit(q="hostile oak", exclude="fern")
    page.get_by_role("link", name="script").click()
    expect(page.locator("dd").first).to_be_visible()
    for selector in ("html", "dialog"):
        assert page.locator(selector).evaluate("node => node.scrollWidth <= node.clientWidth")
    assert lightness("html", "backgroundColor") > 200 and lightness("body", "color") < 60
    page.emulate_media(color_scheme="dark")
    assert lightness("html", "backgroundColor") < 60 and lightness("body", "color") > 200
    page.emulate_media(color_scheme="light")
