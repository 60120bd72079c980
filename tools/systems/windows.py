"""Run the tests as Windows would: with Windows's CPython under Wine, and the kernel compiled by MinGW.

With no step named, it runs these in turn:

    setup             fetch Python and the packages, and compile the kernel; only what has changed is done again
    tests [ARGS]      pytest: the core's tests and the server's
    kills [ARGS]      tools.crash
    exchange          see that indexes pass between Windows and this system

`python [ARGS]` runs anything else there. It needs micromamba, uv, and Debian's wine, wine64 and
gcc-mingw-w64-x86-64-win32.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from io import BufferedReader
from pathlib import Path

import tomllib

from tools.systems.cross import COMPILER, build_kernel, build_random_library
from tools.workspace import cached, make_parser

PYTHON = "3.12"
KILLS = 100
_EXTRAS = "test", "server"
_FOR_THE_SERVERS_TESTS = "httpx", "psutil"
_EXCHANGE = "-m", "tools.systems.exchange"
# Each of these crashes Wine 8, and Python does without them.
_AT_START = "import sys, _winapi; sys.modules['_wmi'] = None; del _winapi.CopyFile2"
# Root's Wine would write to read-only files, which no user of Windows can.
_WINE = ["wine"] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "wine"]
_END_A_HANG = "-o", "faulthandler_timeout=300", "-o", "faulthandler_exit_on_timeout=true"


class Wine:
    """A Windows Python and its drive C, kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._python = folder, folder / "python"
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "DISKBM25"))},
            "PYTHONPATH": spelt(Path.cwd()),
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # NumPy needs Microsoft's C runtime, which comes with Python. Nothing may stop to show a dialog.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe=",
            "WINEPATH": spelt(self._python / "Library" / "bin"),
        }

    def set_up(self) -> None:
        if missing := [name for name in ("wine", COMPILER, "micromamba", "uv") if not shutil.which(name)]:
            sys.exit(f"Install {', '.join(missing)} first; --help says where they come from.")
        cached(self._python, _fetch_python)
        cached(self._python / "bcryptprimitives.dll", build_random_library)
        project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
        extras = [each for extra in _EXTRAS for each in project["optional-dependencies"][extra]]
        target = ["--python-platform", "windows", "--python-version", PYTHON]
        target += ["--target", str(self._python / "Lib" / "site-packages")]
        wanted = [*project["dependencies"], *extras, *_FOR_THE_SERVERS_TESTS]
        subprocess.run(["uv", "pip", "install", "-q", *target, *wanted], check=True)
        build_kernel(self._python, self._folder / "kernel", os.cpu_count() or 1)

    def python(self, *arguments: str) -> None:
        """Exits if it fails. Python under Wine cannot use a file as a standard stream, so they are all pipes."""
        command = [*_WINE, str(self._python / "python.exe"), *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._start_services()
        process = subprocess.Popen(command, env=self._environment, **pipes)
        relay = threading.Thread(target=_relay, args=[process.stdout])
        relay.start()
        if process.wait():  # What it left running on our drive C would hold the pipe open.
            subprocess.run(["wineserver", "--kill"], env=self._environment)
        relay.join()
        if process.returncode:
            sys.exit(process.returncode)

    def _start_services(self) -> None:
        """They outlive the first program by some seconds, and would hold its pipes open."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([*_WINE, "cmd", "/c", "exit"], env=self._environment, check=True, **quiet)

    def exchange(self) -> None:
        """Each side checks what the other wrote last, and then writes."""
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = Path(folder, "from-linux"), Path(folder, "from-windows")
            subprocess.run([sys.executable, *_EXCHANGE, ours], check=True)
            self.python(*_EXCHANGE, spelt(ours), spelt(theirs))
            subprocess.run([sys.executable, *_EXCHANGE, ours, theirs], check=True)
            self.python(*_EXCHANGE, spelt(ours), spelt(theirs))


def spelt(path: Path) -> str:
    """As Windows sees it."""
    return f"Z:{path}".replace("/", "\\")


def _relay(pipe: BufferedReader) -> None:
    while output := pipe.read1():
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()


def _fetch_python(folder: Path) -> None:
    options = ["-q", "-y", "--platform", "win-64", "-c", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "-p", folder, f"python={PYTHON}"], check=True)
    (folder / "Lib" / "site-packages" / "sitecustomize.py").write_text(_AT_START)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("step", nargs="?", choices=["setup", "tests", "kills", "exchange", "python"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    wine = Wine(given.work / "windows")
    steps = {
        "setup": wine.set_up,
        "tests": lambda: wine.python("-m", "pytest", "-q", *_END_A_HANG, *given.arguments),
        "kills": lambda: wine.python("-m", "tools.crash", "--kills", str(KILLS), *given.arguments),
        "exchange": wine.exchange,
    }
    if given.step == "python":
        return wine.python(*given.arguments)
    for step in [given.step] if given.step else steps:
        steps[step]()


if __name__ == "__main__":
    main()
