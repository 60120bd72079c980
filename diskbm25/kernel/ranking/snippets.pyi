from collections.abc import Iterable

def best_snippet(
    text: str, matches: Iterable[tuple[int, int, str]], width: int
) -> tuple[list[tuple[int, int]], str, int, int, list[tuple[int, int]]]: ...
