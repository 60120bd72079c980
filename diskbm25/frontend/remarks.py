"""What a person is told after a folder has been read."""

from collections.abc import Iterable, Iterator

from ..sources import Skipped

_NAMES_SHOWN = 10  # for each reason


def skipped_lines(skipped: Iterable[Skipped]) -> Iterator[str]:
    """Yields a line for each reason, so that a thousand files that want an extra do not hide one that is damaged."""
    by_reason: dict[str, list[str]] = {}
    for path, reason in skipped:
        by_reason.setdefault(reason, []).append(path)
    for reason, paths in by_reason.items():
        more = f" and {len(paths) - _NAMES_SHOWN:,} more" if len(paths) > _NAMES_SHOWN else ""
        yield f"{', '.join(paths[:_NAMES_SHOWN])}{more}: {reason}"


def gitignore_advice(ignore_file: str) -> str:
    return f"{ignore_file} is not being honoured; give --gitignore to leave out what it names, or --no-gitignore"
