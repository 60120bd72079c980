"""Whether the ids of queries and of judgments belong together."""

import re
from collections.abc import Iterable

from ..errors import InvalidArgument
from .queries import LineQuery, Query


class Pairing:
    """Notes which queries are judged. Ids that agree only by chance would give a figure that means nothing."""

    def __init__(self, judged: Iterable[str], *, unanswered: int = 0) -> None:
        """Up to `unanswered` judged queries may be missing by chance, as those with no hits are from a run."""
        self._unanswered = unanswered
        self._judged = set(judged)
        self.missing = set(self._judged)  # These judged queries have not been seen yet.
        self._unjudged: list[str] = []
        self._by_line = False

    def is_judged(self, query: Query) -> bool:
        self._by_line = isinstance(query, LineQuery)
        self.missing.discard(query.id)
        if query.id not in self._judged:
            self._unjudged.append(query.id)
        return query.id in self._judged

    def require_fit(self) -> None:
        """Once every query has been seen, raises `InvalidArgument` if the two seem to spell or count ids differently.

        Either side may simply have more queries than the other. Having none in common is for the caller to report.
        """
        if self._unjudged and self.missing != self._judged and (cause := self._misfit()):
            raise InvalidArgument(f"the queries' ids do not fit the judgments: {cause}")

    def _misfit(self) -> str | None:
        if self._by_line and (self.missing or self._judged == {str(n + 1) for n in range(len(self._judged))}):
            return (
                f"they are line numbers, and line {self._unjudged[0]} is not judged, so a title, a blank line or a "
                "query on several lines may have shifted them; give each query as its id, a tab and its text"
            )
        missing = {_bare(id): id for id in self.missing}
        if alike := next((id for id in self._unjudged if _bare(id) in missing), None):
            return f"the query {alike!r:.80} is judged as {missing[_bare(alike)]!r:.80}; spell them alike"
        if len(self.missing) == len(self._unjudged) > self._unanswered:
            return (
                f"there are as many of each, but {self._unjudged[0]!r:.80} is not judged and {min(self.missing)!r:.80} "
                "is not a query; number them alike, or else leave out the queries that are not judged"
            )
        return None


def _bare(id: str) -> str:
    """Strips an id of what spreadsheets and scripts tend to change: letter case, leading zeros and a final ".0"."""
    return re.sub(r"(?<!\d)0+|\.0\Z", "", id.casefold())
