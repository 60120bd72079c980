"""Takes docs/page.png, the search page on the sample: `python -m tools.screenshot`. Needs `chromium` on PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from diskbm25 import Index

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


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Index.create(folder, fields={"title": 2, "text": 1}, filters={"year": int, "tags": str}) as index,
    ):
        index.add(map(json.loads, (DOCS / "sample.jsonl").read_text(encoding="utf-8").splitlines()))
        with served(index.path) as address, chromium() as browser:
            page = browser.new_page(viewport={"width": 980, "height": 665}, device_scale_factor=1.5)
            page.goto(f"{address}?q=sorted+trees+on+disk&from.year=1960")
            page.wait_for_selector(".bar")
            page.screenshot(path=DOCS / "page.png")


if __name__ == "__main__":
    main()
