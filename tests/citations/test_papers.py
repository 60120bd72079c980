import pickle

from diskbm25.citations import Labelled
from diskbm25.citations.papers import paper_text, paper_texts


def test_a_paper_has_the_id_that_its_hit_has(make_index):
    index = make_index()
    index.add([{"id": 7.0, "text": "oak"}, {"id": "8.0", "text": "elm"}])
    with index.snapshot() as snapshot:
        assert list(paper_texts(snapshot)) == [(*index.search("oak").ids, "oak"), ("8.0", "elm")]


def test_dotted_fields_are_followed():
    paper = {"a.b": "spelt", "a": {"b": "nested"}, "parts": [{"text": ["oak", "elm"]}, {}, {"text": "ash"}]}
    assert paper_text(paper, ["a.b", "parts.text", "no.such"]) == "spelt oak elm ash"


def test_a_paragraph_with_no_markers_pickles():
    assert pickle.loads(pickle.dumps(Labelled("1", "oak", ("a",)))) == ("1", "oak", ("a",), {})
