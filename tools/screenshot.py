"""Takes docs/page.png, the search page on a folder of notes: `python -m tools.screenshot`. Needs `chromium` on PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tools.sample_notes import HANDOUT, NOTES

DOCS = Path(__file__).parent.parent / "docs"
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE) as browser,
    ):
        yield browser


@contextmanager
def served(path: str, *flags: str) -> Iterator[str]:
    """Runs `diskbm25 serve`, and gives its address."""
    command = [sys.executable, "-m", "diskbm25", "serve", path, "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not server.stdout or not (address := server.stdout.readline().strip()):
                raise RuntimeError("the server did not start")
            yield address
        finally:
            server.terminate()


def write_pdf(browser: Browser, path: Path, title: str, pages: list[str]) -> None:
    """The title and the pages are HTML."""
    with browser.new_page() as page:
        page.set_content(f"<title>{title}</title>" + "".join(f'<p style="break-after: page">{p}</p>' for p in pages))
        page.pdf(path=path)


def write_notes(browser: Browser, folder: Path) -> None:
    for name, (age, text) in NOTES.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (time.time() - age * 86_400,) * 2)
    write_pdf(browser, folder / "kitchen" / "class.pdf", "Bread class handout", HANDOUT)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        index, folder = f"{scratch}/notes.idx", Path(scratch, "notes")
        write_notes(browser, folder)
        subprocess.run([sys.executable, "-m", "diskbm25", "index", index, folder, "--passages", "60"], check=True)
        with served(index) as address:
            page = browser.new_page(viewport={"width": 1100, "height": 760}, device_scale_factor=1.5)
            page.goto(f"{address}?q=feed+the+startr")
            page.locator(".score summary").first.click()
            for part in ".bar", ".count", "#hints a":
                page.wait_for_selector(part)
            page.focus("#query")
            page.screenshot(path=DOCS / "page.png")


if __name__ == "__main__":
    main()
