"""Which papers a marker gets, and what is written for them."""

import re

import pytest

from diskbm25 import Index, InvalidArgument
from diskbm25.citations import Draft, Matcher, read_draft

from .conftest import ADAM, BLEU, DROPOUT, UNITS, VECTORS

EMBEDDINGS = "Word vectors or embeddings"


def entries(bibtex):
    return re.findall(r"(?m)^@(?!preamble)\w+\{([^,]+),", bibtex)


def test_a_candidate_says_who_wrote_it_and_why_it_matched(suggest):
    [marker] = suggest(rf"{UNITS} in a network~\cite{{TODO}}.", k=2)
    best = marker.papers[0]
    assert (len(marker.papers), marker.weak, marker.choice) == (2, False, best)
    assert (best.id, best.year, best.authors[:2]) == (DROPOUT, 2014, ["Srivastava, Nitish", "Hinton, Geoffrey"])
    assert best.title.startswith("Dropout: A Simple Way")
    assert best.words == ["overfitting", "units", "dropped", "random", "networks"]


@pytest.mark.parametrize(
    ("format", "marker", "filled"),
    [
        ("latex", r"\cite{}", r"\cite{KEY}"),
        ("latex", rf"\citep[see][p.~3]{{ TODO ,{ADAM}}}", rf"\citep[see][p.~3]{{ KEY ,{ADAM}}}"),
        ("latex", "[citation needed]", r"\cite{KEY}"),
        ("markdown", f"[see -@?, p. 3; @{ADAM}]", f"[see -@KEY, p. 3; @{ADAM}]"),
        ("markdown", "@todo", "@KEY"),
        ("markdown", "[?]", "[@KEY]"),
        ("text", "[?]", "[@KEY]"),
    ],
)
def test_a_filled_marker_is_no_longer_open(suggest, format, marker, filled):
    draft = Draft(f"{UNITS} {marker}.", format)
    text = draft.filled(suggest(draft))
    assert text == f"{UNITS} {filled.replace('KEY', DROPOUT)}."
    assert suggest(text, format) == []


@pytest.mark.parametrize("markers", [r"\cite{a,b}", r"\cite{,}", r"\cite{} and \cite{}", "[@?; @?]", "[?][?]"])
def test_neighbours_get_different_papers(suggest, markers):
    assert {marker.choice.id for marker in suggest(f"{EMBEDDINGS} {markers}.")} == VECTORS


@pytest.mark.parametrize("cited", sorted(VECTORS))
def test_a_paper_that_the_command_cites_is_not_offered(suggest, cited):
    [marker] = suggest(rf"{EMBEDDINGS} \citep{{TODO,{cited}}}.")
    assert {marker.choice.id} == VECTORS - {cited}
    assert cited not in [paper.id for paper in marker.papers]


def test_a_poor_second_paper_is_not_filled_in(suggest):
    first, second = suggest(rf"{UNITS} in a network \cite{{a,b}}.")
    assert (first.choice.id, second.weak) == (DROPOUT, True)
    assert suggest(rf"{UNITS} in a network \cite{{TODO,{DROPOUT}}}.")[0].weak


def test_a_paper_may_be_cited_again_in_another_sentence(suggest):
    markers = suggest(rf"{UNITS} \cite{{{DROPOUT}}}. {UNITS} \cite{{TODO}}. {UNITS} \cite{{TODO}}.")
    assert [marker.choice.id for marker in markers] == [DROPOUT, DROPOUT]


def test_the_words_of_a_key_are_a_hint(suggest):
    markers = suggest(r"As usual \cite{TODO-bleu, adamPaper2014}.")
    assert [marker.papers[0].id for marker in markers] == [BLEU, ADAM]


def test_a_marker_with_nothing_to_go_by_is_left(suggest):
    draft = Draft("Sourdough rises \\cite{TODO}.\n\n\\cite{}")
    markers = suggest(draft)
    assert [(marker.weak, marker.papers) for marker in markers] == [(True, [])] * 2
    assert draft.filled(markers) == draft.text


def test_a_marker_does_not_take_the_paper_of_the_sentence_before(suggest):
    [marker] = suggest(f"{UNITS} in a network. Sourdough rises [?].")
    assert (marker.papers[0].id, marker.weak) == (DROPOUT, True)


def test_a_filter_narrows_the_candidates_and_leaves_right_keys_alone(suggest):
    [marker] = suggest(rf"{EMBEDDINGS} \cite{{TODO,{ADAM}}}.", where={"year": {"$lt": 2014}})
    assert marker.papers[0].id == "mikolov_efficient_2013"
    assert all(paper.year < 2014 for paper in marker.papers)


def test_a_long_paragraph_is_matched_in_passages(suggest):
    assert [marker.choice.id for marker in suggest(f"{UNITS} [?]. " * 250, k=1)] == [DROPOUT] * 250


def test_bad_requests_are_refused(suggest):
    for text, options, message in [
        ("[?]", {"k": 0}, "k"),
        ("[?]", {"k": 101}, "from 1 to 100"),
        ("No marker.", {"where": {"year": {"$near": 1}}}, "near"),
        ("\n\\cite{" + "," * 200 + "}", {}, "line 2: a sentence may have 200"),
        ("[?]\n\n" * 5001, {}, "5,000 open markers"),
    ]:
        with pytest.raises(InvalidArgument, match=message):
            suggest(text, **options)
    with pytest.raises(InvalidArgument, match="no marker at"):
        Draft("Another text [?]").filled(suggest(f"{UNITS} [?]"))


@pytest.mark.parametrize(
    ("id", "latex", "markdown"),
    [
        ("10.1/a:b", "10.1/a:b", "@10.1/a:b"),
        ("a--b.", "a--b.", "@{a--b.}"),
        ("two words", None, None),
        (r"x}\input{y", None, None),
        ("a%b,c", None, "@{a%b,c}"),
        ("<b>", "<b>", None),
    ],
)
def test_an_id_is_written_only_where_it_stays_a_key(tmp_path, id, latex, markdown):
    with Index.create(tmp_path / "index") as index:
        index.add([{"id": id, "text": UNITS}, *({"id": f"other{n}", "text": f"Units of {n}"} for n in range(9))])
        for draft, key in (Draft(rf"{UNITS} \cite{{?}}"), latex), (Draft(f"{UNITS} [@?]"), markdown):
            [marker] = markers = draft.suggest(index, matcher=Matcher(index, "bm25"))
            assert marker.papers[0][2:] == (
                UNITS,
                [],
                None,
                ["dropped", "random", "against", "overfitting", "units"],
                key,
            )
            assert Draft(draft.filled(markers)).count_open(index) == (key is None)


def test_the_bibliography_has_every_key_that_tex_will_see(library, suggest):
    porter, bert = "porter_algorithm_1980", "devlin_bert_2019"
    draft = Draft(
        rf"\newcommand{{\x}}{{\cite{{{ADAM}}}}} \nocite{{{BLEU}}} $\text{{\cite{{{porter}}}}}$ {UNITS} \cite{{TODO}}."
        rf" Again \cite{{{ADAM},{'k' * 2000}}}. % \cite{{{bert}}}"
    )
    assert entries(draft.bibliography(library, suggest(draft))) == [ADAM, BLEU, porter, DROPOUT]
    for everything in Draft(r"\nocite{*}"), Draft("---\nnocite: '@*'\n---\n"):
        assert entries(everything.bibliography(library)) == list(library.ids())


def test_included_files_are_read_once_each(library, suggest, tmp_path):
    (tmp_path / "parts").mkdir()
    files = {
        "main.tex": "\\documentclass{x}\\input{macros}\\input{absent}\\begin{document}\\input{parts/one}\n"
        "% \\input{old}\n\\include{lost} Last \\cite{a}\\end{document}",
        "macros.tex": rf"\newcommand{{\x}}{{\cite{{{ADAM}}}}} \title{{\cite{{b}}}}",
        "old.tex": r"\cite{c}",
        "parts/one.tex": f"\n{UNITS} \\cite{{d}}. \\input parts/two.tex \\input{{main}}",
        "parts/two.tex": rf"\cite{{{BLEU}}} \input{{parts/one}}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.warns(UserWarning, match="main.tex, line 3: there is no file 'lost'") as caught:
        draft = read_draft(tmp_path / "main.tex")
    assert len(caught) == 1
    assert list(map(tmp_path.joinpath, draft.files)) == [tmp_path / name for name in files if name != "old.tex"]
    markers = suggest(draft)
    assert [(each.key, each.line, each.file) for each in markers] == [("a", 3, None), ("d", 2, draft.files[2])]
    assert draft.filled(markers) == draft.text
    assert entries(draft.bibliography(library, markers)) == [ADAM, BLEU, DROPOUT]
    assert Draft(draft.text).files == []
