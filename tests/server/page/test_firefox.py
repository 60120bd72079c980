"""The page's main paths in Firefox. Playwright drives only its own build of that, so these tests use Selenium."""

import shutil
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from tools.screenshot import served

from ..support import eventually
from .support import AUDIT, FITS, IS_IN_VIEW, axe_source, ferns, index_folder


class Firefox(webdriver.Firefox):
    def visit(self, address, **parameters):
        self.get(f"{address}?{urlencode(parameters)}")

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector
        )

    def sees(self, selector, *texts):
        eventually(lambda: self.texts(selector) == list(texts))

    def one(self, selector):
        eventually(lambda: self.texts(selector))
        return self.find_element("css selector", selector)

    def holds(self, function, selector):
        return self.execute_script(f"return ({function})(arguments[0])", self.one(selector))

    def press(self, *keys):
        ActionChains(self).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def firefox():
    binary, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (binary and driver):
        pytest.skip("there is no firefox or no geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    with pytest.MonkeyPatch.context() as patch:
        # Selenium's manager does not run when it is given a driver. If it did, it could fetch and report nothing.
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        with Firefox(options=options, service=webdriver.FirefoxService(driver)) as firefox:
            firefox.set_window_size(1100, 800)
            yield firefox


def test_typing_facets_and_history(firefox, records):
    firefox.visit(records)
    firefox.one("#query").send_keys("hardwod")
    firefox.sees("#hints", "Did you mean hardwood?")
    firefox.sees(".title", "Elm", "Oak", "Ash")
    firefox.sees("[name=tall] .choice", "No1", "Yes1")
    firefox.one(f"[value='{2**60 + 1}']").click()
    firefox.sees(".title", "Oak")
    firefox.back()
    firefox.sees(".title", "Elm", "Oak", "Ash")
    firefox.visit(records, q="fern", page=4)
    firefox.one("[data-key='like fern-38']").click()
    firefox.sees(".title", *ferns(0, 10))
    firefox.back()
    firefox.sees(".title", *ferns(30, 40))
    assert firefox.switch_to.active_element == firefox.one("[data-key='like fern-38']")


def test_a_long_document_and_the_way_back(firefox, files):
    firefox.visit(files, q="metaclass ")
    for name in ("reference.txt", "classes.txt"):
        firefox.one(f".title[data-key$='{name}']").click()
        firefox.one(".current")
        for position in (1, 2):
            assert firefox.texts("#match")[0].startswith(f"{position} of {len(firefox.texts('#viewer-body mark'))} ·")
            assert firefox.holds(IS_IN_VIEW, ".current")
            firefox.press("n")
        firefox.press(Keys.ESCAPE)
        eventually(lambda: "doc=" not in firefox.current_url)
        assert firefox.switch_to.active_element.get_attribute("data-key").endswith(name)


def test_an_edit_shows(firefox, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "river.txt").write_text("An otter.")
    with served(index_folder(notes), "--watch", str(notes)) as address:
        firefox.visit(address, q="otter")
        firefox.sees(".place", "line 1")
        (notes / "river.txt").write_text("Rain.\nAn otter.")
        firefox.sees(".place", "line 2")


def test_layout_and_direction(firefox, records):
    firefox.visit(records, q="برمجة hostile reunion hives")
    firefox.sees("#summary b", "4 results")
    assert firefox.holds(FITS, "html")
    assert firefox.one("[data-key='hit arabic']").value_of_css_property("direction") == "rtl"


@pytest.mark.parametrize(("parameters", "ready"), [({}, ".title"), ({"doc": "notes/walks.md"}, ".current")])
def test_axe_finds_no_fault(firefox, files, parameters, ready):
    firefox.visit(files, q="kingfisher her", **parameters)
    firefox.one(ready)
    firefox.one(".count")
    assert firefox.execute_script(f"{axe_source()}; return {AUDIT}") == []
