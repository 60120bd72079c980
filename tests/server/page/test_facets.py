"""Facets, ranges and sorting."""

import re

import pytest
from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import served

from .support import follow, rows, shows, visit

BRANDS = ["Alder", "Birch", "Birch", "Cedar", "Cedar", "Cedar"]
PRODUCTS = [
    {
        "id": f"p{n}",
        "name": f"{'Lamp' if n % 2 else 'Desk'} {n}",
        "brand": BRANDS[n % 6],
        "price": n + 0.5,
        "sku": f"s{n}",
    }
    | {"stock": n, "shelf": f"shelf {n // 2}", "added": f"{2000 + n // 10}-06-01"}
    for n in range(120)
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    filters = {"brand": str, "price": float, "stock": int, "added": "date", "sku": str, "shelf": str}
    with Index.create(tmp_path_factory.mktemp("shop"), fields=["name"], filters=filters) as index:
        index.add(PRODUCTS)
    with served(index.path) as address:
        yield address


def finds(page, count):
    expect(page.locator("#summary b")).to_have_text(f"{count} results")


def test_values_are_counted_and_ticked_with_or_without_words(page, shop):
    visit(page, shop)
    expect(rows(page, "brand")).to_have_text(["Cedar60", "Birch40", "Alder20"])
    page.get_by_label("Birch").check()
    finds(page, 40)
    page.get_by_label("Alder").check()
    finds(page, 60)
    expect(page.get_by_label("Alder")).to_be_focused()
    page.fill("#query", "lamp")
    finds(page, 20)
    expect(rows(page, "brand")).to_have_text(["Cedar40", "Birch20", "Alder"])
    follow(page, "Clear the filters")
    finds(page, 60)
    expect(page.locator(":checked[type=checkbox]")).to_have_count(0)


@pytest.mark.parametrize(
    ("key", "labels"),
    [
        ("price", ["Under 20", "20 to under 50", "50 to under 70", "70 to under 100", "100 and over"]),
        ("stock", ["Under 20", "20 to 49", "50 to 69", "70 to 99", "100 and over"]),
        ("added", ["Before 2002", "2002 until 2004", "2004 until 2007", "2007 until 2009", "Since 2009"]),
    ],
)
def test_each_range_finds_as_many_as_it_says(page, shop, key, labels):
    visit(page, shop)
    expect(rows(page, key).locator("bdi")).to_have_text(labels)
    counts = list(map(int, rows(page, key).locator(".count").all_text_contents()))
    assert sum(counts) == len(PRODUCTS)
    for place in range(len(labels)):
        rows(page, key).nth(place).click()
        finds(page, sum(counts[: place + 1]))


def test_sorting(page, shop):
    visit(page, shop)
    page.select_option("#sort", label="Price: highest first")
    expect(page.locator(".title").first).to_have_text("Lamp 119")
    page.fill("#query", "desk")
    expect(page.locator(".title").first).to_have_text("Desk 118")
    page.select_option("#sort", label="Added: oldest first")
    expect(page.locator(".title").first).to_have_text("Desk 0")


def test_keys_with_many_values(page, shop):
    visit(page, shop)
    expect(rows(page, "shelf")).to_have_count(6)
    page.get_by_role("button", name="Show 44 more").click()
    expect(rows(page, "shelf")).to_have_count(50)
    expect(rows(page, "sku")).to_have_count(0)


def test_a_key_with_more_values_than_can_be_counted_spoils_no_other(page, make_index):
    index = make_index(filters={"kind": str, "codes": str})
    codes = ([f"{n}.{m}" for m in range(1000)] + ["shared"] for n in range(1001))
    index.add({"id": n, "text": "oak", "kind": "tree", "codes": each} for n, each in enumerate(codes))
    with served(index.path) as address:
        visit(page, address, q="oak")
        expect(page.locator("fieldset[name=codes]")).to_contain_text("cannot be counted")
        expect(rows(page, "kind")).to_have_text(["tree1,001"])
        finds(page, "1,001")


def test_typed_bounds_of_every_type(page, records):
    bounds = {"from.year": str(2**60 + 1), "to.girth": "2.5", "from.planted": "1990-05-01", "to.seen": "2024-03-01"}
    visit(page, records, q="tree")
    for name, value in bounds.items():
        shows(page, "Oak", "Ash")
        page.locator(".bounds", has=page.locator(f"[name='{name}']")).locator("summary").click()
        page.fill(f"[name='{name}']", value)
        shows(page, "Oak")
        page.fill(f"[name='{name}']", "")
    page.get_by_label(str(2**60)).check()
    shows(page, "Ash")
    visit(page, records, q="tree acorns")
    page.get_by_label("Match all words").check()
    shows(page, "Oak")


def test_nested_keys_and_those_of_any_type(page, make_index):
    index = make_index(fields=["at.text"], filters={"at.year": int, "meta.*": "any", "size": "any"})
    index.add({"id": "a", "at": [{"text": "old oak", "year": 1999}], "meta": {"code": 7}, "size": True})
    index.add({"id": "b", "at": {"text": "old oak"}, "meta": {"code": "7"}, "size": "big"})
    index.add({"id": "c", "at": {"text": "old oak"}, "meta": {"code": 8}})
    with served(index.path) as address:
        visit(page, address, q="oak")
        expect(rows(page, "meta.code")).to_have_text(["72", "81"])
        rows(page, "meta.code").first.click()
        shows(page, "a", "b")
        page.get_by_label("true").check()
        shows(page, "a")
        expect(page.locator(".details bdi")).to_have_text(["at.year: 1999", "size: true", "meta.code: 7"])
        expect(page.locator(".snippet")).to_have_text("old oak")


def test_a_folder_has_facets_with_no_flag(page, files):
    visit(page, files)
    expect(page.locator("#summary b")).to_have_text("5 files")
    expect(page.locator("#facets legend")).to_have_text(["File type", "Folder", "Modified", "Tags"])
    expect(rows(page, "modified").first).to_have_text(re.compile("Past week"))
    page.get_by_label("Past week").check()
    page.get_by_label("outdoors").check()
    shows(page, "Walks")


def test_a_deep_folder_takes_few_lines_and_keeps_its_own_name(page, files):
    visit(page, files, q="quorum")
    expect(rows(page, "folder").locator(".name")).to_have_text(["a-folder-with-a-rather-long-name"])
    assert rows(page, "folder").bounding_box()["height"] < 80
