"""Where benchmarks keep what they make, and where they find the public data they read."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """A command line that already has `--work`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--work",
        type=lambda folder: Path(folder).resolve(),
        default=os.environ.get("DISKBM25_WORK", ".bench"),
        help="folder for corpora and indexes, kept between runs (default: $DISKBM25_WORK, or .bench)",
    )
    return parser


def public_data(name: str) -> Path:
    """A file or folder under $DISKBM25_DATA."""
    folder = os.environ.get("DISKBM25_DATA")
    if not folder or not Path(folder, name).exists():
        sys.exit(f"Set DISKBM25_DATA to a folder that holds {name}.")
    return Path(folder, name)


def cached(path: Path, make: Callable[[Path], object], rebuild: bool = False) -> Path:
    """Return `path`, first making it if it is missing.

    `make` writes to another name, so that an interrupted run leaves nothing that looks finished.
    A second process that wants the same thing waits for the first.
    """
    import fcntl  # Tests import this module on Windows too.

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if rebuild:
            remove(path)
        if not path.exists():
            note(f"making {path}")
            partial = path.with_name(f"{path.name}.partial")
            remove(partial)
            make(partial)
            partial.rename(path)
    return path


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_of(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in files_of(path)) / 1e6


def note(message: str) -> None:
    """Progress goes to standard error, so that standard output holds results alone."""
    print(message, file=sys.stderr, flush=True)
