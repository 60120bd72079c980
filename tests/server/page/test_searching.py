"""Typing, and the hits that it brings."""

import re

import pytest
from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import served

from .support import FILTERS, HOSTILE_ID, MARKUP, RECORDS, follow, rows, says, shows, visit


def test_hits_come_with_each_key_and_with_syntax_and_typos(page, records):
    visit(page, records)
    expect(page.locator("#summary")).to_have_text(re.compile(rf"^{len(RECORDS)} results · [\d.]+ ms$"))
    page.keyboard.type("acor")
    shows(page, "Oak")
    expect(page.locator("mark")).to_have_text(["acorns"])
    for query, title in {'"old hardwood"': "Ash", "hardwood -tree": "Elm", "title:oak": "Oak", "baots": "Elm"}.items():
        page.fill("#query", query)
        shows(page, title)
    page.fill("#query", "zzz")
    says(page, "No results")


def test_completions_and_did_you_mean(page, records):
    visit(page, records, q="old hardw")
    expect(page.locator("#hints a")).to_have_text(["hardwood"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#query")).to_have_value("old hardwood ")
    page.keyboard.type("acrons")
    expect(page.locator("#hints")).to_have_text("Did you mean old hardwood acorns?")
    follow(page, "old hardwood acorns")
    expect(page.locator("#query")).to_have_value("old hardwood acorns")
    expect(page.locator("#hints")).to_be_empty()


def test_each_field_is_marked_by_itself(page, make_index):
    title = "Alcohol, tobacco and the risk of breast cancer in a large cohort of older women"
    index = make_index(fields=["title", "text"])
    index.add({"id": "paper", "title": title, "text": "Breast cancer risk rose with intake. " + "More follows. " * 40})
    with served(index.path) as address:
        visit(page, address, q="breast cancer risk")
        shows(page, title)
        expect(page.locator(".title mark")).to_have_text(["risk", "breast", "cancer"])
        expect(page.locator(".snippet mark")).to_have_text(["Breast", "cancer", "risk"])
        expect(page.locator(".snippet")).to_have_text(re.compile(r"^Breast cancer risk rose[^|]*…$"))


def test_a_score_opens_to_its_terms(page, records, index):
    visit(page, records, q="oak acorns ")
    shows(page, "Oak", "Ash")
    explanation = index.explain("oak acorns", "oak")
    page.get_by_text(f"Score {explanation.score:.2f}").click()
    assert len(explanation.terms) == 2
    for term in explanation.terms:
        bar = page.locator(".bar", has_text=term.term)
        expect(bar).to_contain_text(
            f"{term.share:.2f}Counted {term.tf:g}\N{MULTIPLICATION SIGN} here, and in {term.df}"
        )
        drawn = bar.locator(".length").bounding_box()["width"] / bar.locator(".track").bounding_box()["width"]
        assert drawn == pytest.approx(term.share / explanation.score, abs=0.01)


def test_more_like_this_leaves_out_an_excluded_word(page, records):
    visit(page, records, q="acorns")
    follow(page, "More like this")
    shows(page, "Ash", "Elm")
    page.go_back()
    page.fill("[name=exclude]", "paler")
    expect(page).to_have_url(re.compile("exclude=paler"))
    expect(page.locator("#summary")).to_contain_text("Clear the filters")
    follow(page, "More like this")
    shows(page, "Elm")
    page.fill("[name=exclude]", "boats")
    shows(page, "Ash")


def test_shards_are_searched_counted_and_explained_as_one(page, tmp_path):
    for record in RECORDS[:2]:
        with Index.create(tmp_path / record["id"], fields=["title", "text"], filters=FILTERS) as shard:
            shard.add([record])
    with served(f"{tmp_path / 'ash'},{tmp_path / 'oak'}") as address:
        visit(page, address, q="hardwod")
        expect(page.locator("#size")).to_have_text("2 documents")
        expect(rows(page, "tall")).to_have_text(["No1", "Yes1"])
        follow(page, "Oak")
        expect(page.locator("#viewer mark")).to_have_text(["hardwood"])
        expect(page.locator("#viewer .bar bdi")).to_have_text(["hardwood"])
        page.locator("#viewer").get_by_text("More like this").click()
        shows(page, "Ash")


def test_an_index_with_no_positions_answers_what_it_can(page, make_index):
    index = make_index(["old oak tree", "young oak", "elm"], positions=False)
    with served(index.path) as address:
        visit(page, address, q="oak -young")
        shows(page, "0")
        expect(page.locator("#no-positions")).to_be_visible()
        expect(page.locator("#no-positions")).to_contain_text("diskbm25 reindex")
        page.fill("#query", '"young oak"')
        shows(page, "1", "0")
        follow(page, "1")
        expect(page.locator("#viewer mark")).to_have_text(["young", "oak"])
        page.keyboard.press("Escape")
        index.reindex(positions=True)
        shows(page, "1")
        expect(page.locator("#no-positions")).to_be_hidden()


def test_an_empty_index_fills_and_one_that_keeps_only_ids_says_so(page, make_index):
    index = make_index(store=False, filters={"kind": str})
    with served(index.path) as address:
        visit(page, address, q="oak")
        says(page, "This index is empty")
        index.add({"id": "new", "text": "oak", "kind": "tree"})
        expect(rows(page, "kind")).to_have_text(["tree1"])
        follow(page, "new")
        expect(page.locator("#viewer")).to_contain_text("keeps only ids")


def test_hostile_text_stays_text(page, records):
    visit(page, records, q="hostile", **{f"is.{MARKUP}": MARKUP})
    shows(page, MARKUP)
    expect(page.locator("legend", has_text=MARKUP)).to_be_visible()
    page.click(".title")
    expect(page.locator("#viewer dd")).to_contain_text([HOSTILE_ID, MARKUP, '"a": ['])
    assert page.locator("main img, dialog img, body script").count() == 0
    visit(page, records, q=MARKUP, **{"from.year": MARKUP})
    says(page, MARKUP)
    expect(page.locator("#query")).to_have_value(MARKUP)
    assert page.locator("main img, dialog img, body script").count() == 0


def test_a_slow_reply_never_replaces_a_newer_one(page, records):
    held = []
    page.route("**/api/search?q=acorns*", lambda request: held.append(request))
    with page.expect_request("**/api/search?q=acorns*"):
        visit(page, records, q="acorns")
    page.fill("#query", "violet")
    shows(page, "rainbow")
    held[0].continue_()
    page.wait_for_timeout(200)
    assert page.locator(".title").all_text_contents() == ["rainbow"]
