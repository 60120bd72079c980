"""Build the sdist and from it a Linux wheel, audit that, and run the README's first job from each kind of install.

The wheel is installed and run with no compiler on the path. The other install is from a git URL, and takes what is
committed. Needs uv (`pip install uv`), git and a C compiler.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tools.copies import ROOT, copy_tree, make_environment, require, run

INSTALLS = ("wheel", "git")


def build_wheel(scratch: Path, python: str) -> Path:
    """Returns the wheel under the manylinux tag that auditwheel grants it."""
    copy_tree(scratch / "source")
    programs = make_environment(scratch / "builder", python, "auditwheel", "patchelf")
    run("uv", "build", "-q", "--python", python, "-o", "built", "source", cwd=scratch)  # The wheel is of the sdist.
    (built,) = scratch.glob("built/*.whl")
    run(programs / "auditwheel", "repair", "-w", "audited", built, cwd=scratch, PATH=str(programs))
    (audited,) = scratch.glob("audited/*.whl")
    print(f"{audited.name}: {audited.stat().st_size / 1e6:.1f} MB", flush=True)
    return audited


def install_wheel(scratch: Path, python: str) -> Path:
    wheel = build_wheel(scratch, python)
    programs = make_environment(scratch / "from-wheel", python, "pip")
    run(programs / "pip", "install", "-q", "--no-compile", "--no-cache-dir", wheel, cwd=scratch, PATH=str(programs))
    return programs


def install_from_git(scratch: Path, python: str) -> Path:
    programs = make_environment(scratch / "from-git", python, "pip")
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT, capture=True).strip()
    url = f"git+{ROOT.as_uri()}@{commit}"
    run(programs / "pip", "install", "-q", "--no-compile", url, cwd=scratch, DISKBM25_CFLAGS="-O0")
    return programs


def run_first_job(programs: Path, folder: Path) -> None:
    """Runs what the README's first command does once it has installed, away from the source."""
    (folder / "docs").mkdir(parents=True)
    shutil.copy(ROOT / "docs/sample.jsonl", folder / "docs")
    line = next(line for line in (ROOT / "README.md").read_text().splitlines() if "bin/diskbm25 search" in line)
    steps = [shlex.split(step)[1:] for step in line.split("&&") if "bin/diskbm25" in step]
    outputs = [run(programs / "diskbm25", *step, cwd=folder, capture=True, PATH=str(programs)) for step in steps]
    print(*outputs, sep="", end="", flush=True)
    if not outputs[-1].strip():
        sys.exit("The search found nothing.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="a version, or the path of an interpreter")
    parser.add_argument("--only", choices=INSTALLS, help="try one kind of install")
    options = parser.parse_args()
    require("uv", "git")
    with tempfile.TemporaryDirectory() as folder:
        for kind, install in zip(INSTALLS, (install_wheel, install_from_git), strict=True):
            if options.only in (None, kind):
                run_first_job(install(Path(folder), options.python), Path(folder, f"job-{kind}"))


if __name__ == "__main__":
    main()
