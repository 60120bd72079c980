"""One measure of ir-measures, kept from the input that the programs behind it cannot take."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import InvalidArgument
from ..frontend.helpers import needs

_GREATEST_GAIN = 1 << 20  # trec_eval keeps a table as long as the greatest
_GREATEST_GDEVAL_GRADE = 4
_NO_DOCUMENT = "\x7f"  # no hit has this id, since control characters are percent-encoded


class Measure:
    """One measure. Each is computed alone, since in one call ir-measures can give a measure the options of another."""

    def __init__(self, name: str) -> None:
        with needs("eval"):
            import ir_measures

        if not isinstance(name, str):
            raise InvalidArgument(f"name a measure by a string, such as 'nDCG@10', not by {name!r:.80}")
        self.name, self._library = name, ir_measures
        known = {known.lower(): known for known in ir_measures.measures.registry}
        kind, at, cutoff = name.partition("@")
        try:
            self._measure: Any = ir_measures.parse_measure(known.get(kind.lower(), kind) + at + cutoff)
            if _is_in_range(self._measure.params):
                ir_measures.evaluator([self._measure], {"1": {"document": 1}})
                return
        except Exception:  # ir-measures has no error class of its own.
            pass
        advice = "write one like nDCG@10, MAP, P@5 or R(rel=2)@100"
        raise InvalidArgument(f"ir-measures cannot compute {name!r:.80}; {advice}")

    def aggregator(self) -> Any:
        return self._measure.aggregator()

    def values(self, grades: Sequence[Mapping[str, int]], run: Sequence[Mapping[str, float]]) -> list[float]:
        """The value of each query, in their order, given its judgments and its hits. One with no hits has 0."""
        if self._library.gdeval.supports(self._measure):
            self._require_gdeval_grades(grades)
        # Queries are numbered, since gdeval takes no other ids.
        judged = {str(number): _with_a_grade(each) for number, each in enumerate(grades, 1)}
        found = {id: hits for id, hits in zip(judged, run, strict=True) if hits and self._can_score(judged[id])}
        try:
            values = {each.query_id: each.value for each in self._library.iter_calc([self._measure], judged, found)}
            return [float(values[id]) for id in judged]
        except Exception as error:  # each provider fails in its own way
            cause = f"{type(error).__name__}: {error!s:.200}"
            raise InvalidArgument(
                f"ir-measures failed to compute {self.name!r:.80} for these judgments ({cause}); choose another measure"
            ) from error

    def _require_gdeval_grades(self, grades: Sequence[Mapping[str, int]]) -> None:
        if (greatest := max(max(each.values()) for each in grades)) > _GREATEST_GDEVAL_GRADE:
            raise InvalidArgument(
                f"{self.name!r:.80} takes grades of at most {_GREATEST_GDEVAL_GRADE}, and the judgments have "
                f"{greatest}; rescale them, or choose another measure"
            )

    def _can_score(self, grades: Mapping[str, int]) -> bool:
        """With no relevant document Bpref is 0, and trec_eval would read past the end of its table of grades."""
        return bool(self._measure.NAME != "Bpref" or max(grades.values()) >= self._measure["rel"])


def _is_in_range(parameters: Mapping[str, Any]) -> bool:
    """Outside these ranges trec_eval aborts the process."""
    counts = parameters.get("cutoff", 1), parameters.get("rel", 1)
    gains = parameters.get("gains", {}).values()
    return all(0 < count < 2**31 for count in counts) and all(0 <= gain <= _GREATEST_GAIN for gain in gains)


def _with_a_grade(grades: Mapping[str, int]) -> Mapping[str, int]:
    """trec_eval can crash if every grade is negative. Judging an absent document as 0 changes no measure."""
    return grades if max(grades.values()) >= 0 else {**grades, _NO_DOCUMENT: 0}
