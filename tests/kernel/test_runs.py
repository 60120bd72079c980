import re

from hypothesis import given
from hypothesis import strategies as st

from diskbm25.kernel.writing.runs import Runs

TEXTS = st.text(st.characters(max_codepoint=128) | st.sampled_from("é中𐐀\ud800 "), max_size=40)


def halves(run):
    return [run[: len(run) // 2], run[len(run) // 2 :]]


@given(TEXTS)
def test_text_is_cut_at_ascii_but_for_letters_digits_and_apostrophes(text):
    expected = [
        (run.start(), run[0], tuple(halves(run[0]))) for run in re.finditer("[A-Za-z0-9'\x80-\U0010ffff]+", text)
    ]
    runs = Runs(halves, 3, 4)
    assert runs.terms(text) == [term for _, _, terms in expected for term in terms]
    assert list(runs.stream(text)) == runs.terms(text)


def whole(run, wanted):
    return [(0, len(run), term) for term in halves(run) if term in wanted]


@given(st.lists(TEXTS, max_size=6), st.sets(st.sampled_from(["", "a", "b", "中", "é"])), st.sampled_from([2, 1000]))
def test_what_is_remembered_of_other_texts_changes_no_match(texts, wanted, capacity):
    runs = Runs(halves, capacity, 4)
    for text in 2 * [*texts, "ab é", "扡 a", "a " * 300]:  # The bytes of "扡" are those of "ab".
        expected = [(at, at + end, term) for at, run in runs.cut(text) for _, end, term in whole(run, wanted)]
        assert list(runs.matches(text, frozenset(wanted), whole, False)) == expected


def test_only_so_many_short_runs_are_remembered():
    asked = []
    runs = Runs(lambda run: asked.append(run) or [run], 4, 4)
    assert runs.terms("a b a lengthy lengthy b c a") == ["a", "b", "a", "lengthy", "lengthy", "b", "c", "a"]
    assert asked == ["a", "b", "lengthy", "lengthy", "c", "a"]


def test_a_subclass_of_str_is_read_as_its_text():
    class Label(str):
        def __str__(self):
            return "something else"

    assert Runs(lambda run: [run], 9, 9).terms(Label("two words")) == ["two", "words"]


@given(st.lists(st.text("ab1.+# é中", max_size=40), max_size=4), st.booleans())
def test_matches_are_sought_in_the_runs_that_are_cut(texts, signs):
    runs = Runs(halves, 1000, 64, signs)
    for text in [*texts, "a.b " * 128, "a.b " * 127 + "a.b", "中.b." * 200 + " 1.a" * 200]:
        for wanted in ({"a"}, {".b", "b"}):
            expected = [(at, at + end, term) for at, run in runs.cut(text) for _, end, term in whole(run, wanted)]
            assert list(runs.matches(text, frozenset(wanted), whole, False)) == expected
