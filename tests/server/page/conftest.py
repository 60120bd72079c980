import re
import shutil
from pydoc_data.topics import topics

import pytest
from playwright.sync_api import expect

from diskbm25 import Index
from tools.screenshot import chromium, served, write_pdf

from .support import DEEP, FILTERS, RECORDS, index_folder

expect.set_options(timeout=20_000)  # Only a test that fails waits this long.


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def tab(browser):
    """Tests share one, since a new one takes longer to start than most of them do to run."""
    return browser.new_page(has_touch=True)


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
    tab.set_viewport_size({"width": 1100, "height": 700})
    yield tab
    tab.unroute_all()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(scope="package")
def index(tmp_path_factory):
    with Index.create(tmp_path_factory.mktemp("records"), fields={"title": 2, "text": 1}, filters=FILTERS) as index:
        index.add(RECORDS)
        yield index


@pytest.fixture(scope="package")
def records(index):
    with served(index.path) as address:
        yield address


@pytest.fixture(scope="package")
def folder(tmp_path_factory, browser):
    """Its long real document is Python's language reference, as `help` shows it."""
    folder = tmp_path_factory.mktemp("files") / "notes"
    texts = {
        "reference.txt": "\n".join(topics.values()) + "\nThe colophon.\n",
        "classes.txt": topics["specialnames"],
        "walks.md": "---\ntags: [outdoors]\n---\n# Walks\n" + "Mud again.\n" * 35 + "A kingfisher by the weir.\n",
        DEEP: "Nobody had a quorum.\n",
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    write_pdf(browser, folder / "birds.pdf", "Birds", ["Wrens.", "A heron stands.", "Rooks.", *["A heron flies."] * 4])
    (folder / "torn.pdf").write_bytes(b"%PDF-1.7\n\0\1\2")
    return folder


@pytest.fixture(scope="package")
def files(folder):
    with served(index_folder(folder)) as address:
        yield address
