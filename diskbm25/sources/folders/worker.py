"""Reads one file at a time for `pool`, in a process that the system ends if a file takes too much."""

import os
import pickle
from typing import NamedTuple

from ...errors import MissingExtra
from ...system import Confinement
from ...textfiles.streams import RECORD_BYTES, BadLine
from ..options import Options, Record
from ..readers import pages
from ..readers.content import Unreadable


class Job(NamedTuple):
    path: str
    name: str
    options: Options
    seconds: int
    memory: int


class Outcome(NamedTuple):
    """What came of reading a file. One with neither documents nor a reason is binary, or was not read."""

    documents: list[Record] | None = None
    reason: str | None = None  # This says why the file is passed over.
    missing: str | None = None  # The file can be read once this module is installed.
    error: str | None = None  # This is a `BadInput`'s message. The fault may pass while the file stays as it is.


def read_file(job: Job) -> Outcome:
    try:
        return Outcome(pages.read_page(job.path, job.name, job.options))
    except FileNotFoundError:  # The file has been removed since it was listed.
        return Outcome([])
    except MissingExtra as error:
        return Outcome(reason=str(error), missing=getattr(error.__cause__, "name", None) or "")
    except Unreadable as error:
        return Outcome(reason=str(error))
    except BadLine as bad:
        if os.path.isfile(job.path) and os.path.getsize(job.path) > RECORD_BYTES:
            return Outcome(reason=bad.cause)
        return Outcome(reason=f"line {bad.number}: {bad.cause}", error=f"{job.name}, line {bad.number}: {bad.cause}")
    except MemoryError:
        return Outcome(reason="reading it took too much memory")
    except Exception as error:  # A parser may raise anything at a damaged file.
        if isinstance(error, OSError) and error.errno:
            return refused(job.name, error)
        return Outcome(reason=f"it seems to be damaged ({type(error).__name__}: {error!s:.200})")


def refused(name: str, error: OSError) -> Outcome:
    message = f"cannot read {name}: {error.strerror}; leave it out with --exclude"
    return Outcome(reason=f"it cannot be read: {error.strerror}", error=message)


def main(lifeline: int) -> None:
    """Answers the jobs on standard input."""
    confinement = Confinement(lifeline)
    with open(0, "rb") as jobs, open(os.dup(1), "wb") as outcomes:
        os.dup2(2, 1)  # What a parser prints must not be taken for a reply.
        outcome = Outcome()  # The first one says that the worker has started.
        while True:
            pickle.dump(outcome, outcomes)
            outcomes.flush()
            job = pickle.load(jobs)
            with confinement.limits(job.seconds, job.memory):
                outcome = read_file(job)
