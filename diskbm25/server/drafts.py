"""The operations on a draft. They all run on one thread, and import NumPy and a model only when first asked."""

from typing import TYPE_CHECKING

from .. import Index, InvalidArgument, MissingExtra
from . import draft_messages as messages
from . import limits
from .shards import Served

if TYPE_CHECKING:
    from ..citations import Matcher


class Library:
    """What is served, as papers to cite. It keeps its matchers, so that a model is loaded once."""

    def __init__(self, served: Served) -> None:
        self._served = served
        self._matchers: dict[str, Matcher] = {}

    @property
    def index(self) -> Index:
        if not isinstance(self._served, Index):
            raise InvalidArgument("citations come from one index, and these are shards; serve the library by itself")
        return self._served

    def matcher(self, method: messages.Method) -> "Matcher":
        from ..citations import Matcher

        if method not in self._matchers:
            self._matchers[method] = Matcher(self.index, method)
        return self._matchers[method]


def cite(library: Library, request: messages.Citing) -> messages.Markers:
    """A draft's open markers, with papers for each."""
    from ..citations import Draft

    draft = Draft(request.text, request.format)
    if (count := draft.count_open(library.index)) > limits.MARKERS:
        raise InvalidArgument(f"the text has {count:,} open markers, and may have {limits.MARKERS}; send it in parts")
    method, note = request.method or "default", None
    try:
        matcher = library.matcher(method)
    except MissingExtra as missing:
        if request.method is not None:
            raise InvalidArgument(f'{missing}; or ask for the method "bm25", which needs no model') from None
        method, note = "bm25", f"Papers are matched by their words alone. To match by meaning too, {missing}"
        matcher = library.matcher(method)
    markers = [
        messages.Marker(
            *(each.line, each.text, each.weak, [messages.Candidate(*paper) for paper in each.papers]),
            *(each.key, each.context, each.start, each.end),
        )
        for each in draft.suggest(library.index, request.k, where=request.where, matcher=matcher)
    ]
    return messages.Markers(markers, draft.format, method, note)


def bibliography(library: Library, request: messages.DraftText) -> messages.Bibliography:
    """The BibTeX entries of the papers that a draft cites."""
    from ..citations import Draft

    return messages.Bibliography(Draft(request.text, request.format).bibliography(library.index))
