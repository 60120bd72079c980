"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from .errors import MissingExtra


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wraps an extra's imports, so that a missing package gives the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {error.name}, which comes with the {extra!r} extra; "
            f'in a clone of diskbm25, run: pip install ".[{extra}]"'
        ) from error
