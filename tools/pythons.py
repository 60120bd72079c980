"""Install the package under each version of Python, with no extras, and run the core tests there.

Needs uv (`pip install uv`), which finds each Python on PATH or downloads it, and a C compiler.
"""

import argparse
import tempfile
from pathlib import Path

from tools.copies import copy_tree, make_environment, require, run

VERSIONS = ["3.10", "3.11", "3.12", "3.13", "3.14"]
SMOKE_TESTS = ["tests/kernel/test_packing.py", "tests/test_api.py"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=VERSIONS, help="versions, or paths of interpreters")
    parser.add_argument("--smoke", action="store_true", help="compile without optimising, and run only a few tests")
    options = parser.parse_args()
    require("uv")
    flags, tests = ("-O0", SMOKE_TESTS) if options.smoke else ("-O1", ["-n", "auto"])
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "source")  # One copy serves all, so that Cython translates the kernel once.
        copy_tree(copy, translated=True)
        for number, python in enumerate(options.pythons):
            environment = Path(folder, f"environment-{number}")
            programs = make_environment(environment, python, "-e", f"{copy}[test]", DISKBM25_CFLAGS=flags)
            run(programs / "python", "--version", cwd=copy)
            run(programs / "pytest", "-q", *tests, cwd=copy)


if __name__ == "__main__":
    main()
