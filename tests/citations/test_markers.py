import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import InvalidArgument
from diskbm25.citations.markers import parse


@pytest.mark.parametrize(
    ("marker", "names"),
    [
        ("[1]", ["1"]),
        ("[46, 47]", ["46", "47"]),
        ("[46;47]", ["46", "47"]),
        ("[19–22]", ["19", "20", "21", "22"]),
        ("[1, 3-4]", ["1", "3", "4"]),
        ("[3]--[5]", ["3", "4", "5"]),
        ("[2], [1] and [2]", ["2", "1"]),
        ("[[**##**]]", ["?1"]),
        ("[**##**][**##**]", ["?1", "?2"]),
        (r"\cite{?}", ["?1"]),
        (r"\cite{?, ?}", ["?1", "?2"]),
        (r"\citep[see][p.~3]{lee19,kim20}", ["lee19", "kim20"]),
    ],
)
def test_each_style_is_named_and_removed(marker, names):
    found = parse(f"We use transformers {marker}.")
    assert found.text == "We use transformers."
    assert list(found.contexts.items()) == [(name, found.text) for name in names]


@pytest.mark.parametrize("text", ["Scores lie in [0, 1].", "It was done [2018].", "A [sic] word.", ""])
def test_other_brackets_are_text(text):
    assert parse(text) == (text, {})


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("We use oak [1] and burn elm [2] daily.", "We use oak", "and burn elm daily."),
        ("[1] study oak, while [2] burn elm.", "study oak, while", "burn elm."),
        ("Oak is hard [1]. Nobody cites this. [2] burn elm.", "Oak is hard.", "burn elm."),
        ("Lee et al. [1] study oak. Elm burns [2].", "Lee et al. study oak.", "Elm burns."),
        ("Oak is hard.[1] Elm burns.[2]", "Oak is hard.", "Elm burns."),
        ("Oak is hard. [1] Elm burns. [2]", "Oak is hard.", "Elm burns."),
        ("Oak [1]. Elm [2]. Ash [1].", "Oak. Ash.", "Elm."),
    ],
)
def test_a_marker_gets_its_own_words(text, first, second):
    assert parse(text).contexts == {"1": first, "2": second}


def test_too_many_markers_are_refused():
    most = "Oak [1-50, 51-100, 101-150, 151-200]"
    assert len(parse(most).contexts) == 200
    with pytest.raises(InvalidArgument, match="in parts"):
        parse(f"{most} [201]")


@pytest.mark.parametrize("place", ["p. 12", "pp. 12-14", "§2.1", "Theorem 4"])
def test_a_marker_may_name_a_place_in_its_paper(place):
    assert parse(f"Oak [3, {place}]") == ("Oak", {"3": "Oak"})


def test_a_wide_range_is_of_values():
    assert parse("Pixels in [1-255] [7]") == ("Pixels in [1-255]", {"7": "Pixels in [1-255]"})


@given(st.lists(st.sampled_from(["[1]", "[2-3]", r"\cite{?}", "[", "]", ". ", ".", ",", "and ", "Oak ", "\0", "\n"])))
def test_any_text_parses(pieces):
    found = parse("".join(pieces))
    assert ("1" in found.contexts) == ("[1]" in pieces)
    assert "\0" not in found.text
