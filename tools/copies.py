"""Copies of the working tree, and environments to install them in, for the tools that build the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools.workspace import note

ROOT = Path(__file__).resolve().parents[1]
# Each of these would let a command see this checkout, or this environment, in place of its own.
_LEAKS = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


def require(*programs: str) -> None:
    if missing := [program for program in programs if shutil.which(program) is None]:
        sys.exit(f"Install {', '.join(missing)} first. --help says where each comes from.")


def run(*command: str | Path, cwd: Path, capture: bool = False, **variables: str) -> str:
    """Ends this process if the command fails. Returns the command's output if that is to be captured."""
    note("$ " + " ".join(map(str, command)))
    environment = {name: value for name, value in os.environ.items() if name not in _LEAKS} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE if capture else None, text=True)
    if done.returncode:
        sys.exit(f"That ended with status {done.returncode}.")
    return done.stdout or ""


def copy_tree(copy: Path, translated: bool = False) -> None:
    """Copies the files that git tracks or would track.

    With `translated`, it also takes the C that an editable install left, which Cython reuses where that is current.
    """
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    files = [ROOT / os.fsdecode(name) for name in listed.split(b"\0") if name]
    if translated:
        files += ROOT.glob("diskbm25/kernel/*/*.c")
    for file in filter(Path.is_file, files):
        target = copy / file.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, target)


def make_environment(folder: Path, python: str, *requirements: str | Path, **variables: str) -> Path:
    """Makes a virtual environment with these installed, and returns the folder of its programs."""
    run("uv", "venv", "-q", "--no-project", "--python", python, folder, cwd=folder.parent)
    run("uv", "pip", "install", "-q", "--python", folder, *requirements, cwd=folder.parent, **variables)
    return folder / "bin"
