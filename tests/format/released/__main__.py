"""Makes 0.1.0.zip, given the folder of a compiled checkout of that release. It refuses any other code.

    git worktree add ../release 1ab996a && pip install -e "../release[citations,eval]"
    python -m tests.format.released ../release

Run it only to add cases or questions. If a recorded answer stops passing, mend the engine.
"""

import argparse
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

COMMIT = "1ab996a"
ROOT = Path(__file__).parents[3]


def git(*arguments):
    return subprocess.check_output(["git", "-C", ROOT, *arguments], text=True).splitlines()


def require_release(checkout):
    """Each source file of the package must be the commit's, and there must be no others."""
    listed = git("ls-tree", "-r", "--format=%(path) %(objectname)", COMMIT, "diskbm25")
    released = dict(line.split() for line in listed)
    suffixes = {Path(name).suffix for name in released}
    files = [file for file in (checkout / "diskbm25").rglob("*") if file.suffix in suffixes]
    names = [file.relative_to(checkout).as_posix() for file in files]
    found = dict(zip(names, git("hash-object", "--", *files), strict=True))
    if differing := found.items() ^ released.items():
        sys.exit(f"{checkout} is not commit {COMMIT}: {min(differing)[0]} differs")


def record_indexes(archive, scratch):
    from .answers import history
    from .cases import CASES

    for name, case in CASES.items():
        made, copy = scratch / "made" / name / "index", scratch / "changed" / name / "index"
        made.parent.mkdir(parents=True)
        case.create(made)
        archive.write(made / "data.mdb", f"{name}/data.mdb")
        archive.writestr(f"{name}.json", json.dumps(dict(history(name, Path(shutil.copytree(made, copy))))))


def record_pickles(archive, scratch):
    from diskbm25 import Index

    from .cases import CASES
    from .pickles import INDEXES, contents, things

    pickled = []
    with Index.open(scratch / "made" / "english" / "index") as index:
        pickled += [(pickle.dumps(thing), contents(thing)) for thing in things(index, scratch)]
    for name, readonly in INDEXES.items():
        with Index.open(scratch / "made" / name / "index", readonly, analyzer=CASES[name].analyzer) as index:
            # Protocol 0 is text, so the absolute path can give way to one that the test provides.
            pickled.append((pickle.dumps(index, 0).replace(os.fsencode(index.path), name.encode()), contents(index)))
    archive.writestr("pickles.json", json.dumps([(data.hex(), held) for data, held in pickled]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    checkout = parser.parse_args().checkout.resolve()
    require_release(checkout)
    # Nothing above has imported diskbm25, so that it can be taken from the checkout, which is left as it is.
    sys.path.insert(0, str(checkout))
    sys.dont_write_bytecode = True
    from .answers import ARCHIVE

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with ZipFile(scratch / ARCHIVE.name, "w", ZIP_LZMA) as archive:
            record_indexes(archive, scratch)
            record_pickles(archive, scratch)
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "diskbm25" and not Path(module.__file__).is_relative_to(checkout):
                sys.exit(f"{name} came from {module.__file__}; compile the kernel in {checkout}")
        shutil.copyfile(scratch / ARCHIVE.name, ARCHIVE)


if __name__ == "__main__":
    main()
