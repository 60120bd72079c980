import pytest

from diskbm25 import Index
from diskbm25.citations import Matcher, Paragraph


def best(index, text):
    return [paper.id for paper in Matcher(index, "lexical").match(text).papers]


@pytest.fixture
def build(tmp_path):
    def create(papers, **settings):
        indexes.append(index := Index.create(tmp_path / f"{len(indexes)}.idx", fields=["title", "text"], **settings))
        index.add({"id": id, **paper} for id, paper in papers.items())
        return index

    indexes = []
    yield create
    for index in indexes:
        index.close()


def test_a_title_counts_for_more(build):
    papers = {"text": {"title": "Elm", "text": "Oak"}, "title": {"title": "Oak", "text": "Elm"}}
    assert best(build(papers), "oak") == ["title", "text"]
    assert best(build(papers, positions=False), "oak timber") == ["text", "title"]


def test_a_shared_phrase_counts_for_more(build):
    index = build({"apart": {"text": "forest of random trees"}, "joined": {"text": "trees of random forests"}})
    assert best(index, "a random forest") == best(index, "random-forest") == ["joined", "apart"]
    assert best(index, "random, forest") == ["apart", "joined"]


def test_the_words_of_citing_count_for_less(build):
    index = build({"citing": {"text": "following recent work"}, "topic": {"text": "oak bark beetles"}})
    assert best(index, "Following recent work on oaks [1]") == ["topic", "citing"]


AUTHORS = {
    "other": (["Reed, Ann"], 2015),
    "second": (["Reed, Ann", "Müller, Jo"], 2015),
    "early": (["Müller, Jo"], 2015),
    "late": (["Müller, Jo"], 2019),
    "particles": (["van der Maaten, L."], 2008),
    "irish": (["O'Neill-Ray, P."], 2008),
    "word": (["Long, B."], 2008),
}


@pytest.fixture
def authored(build):
    papers = {id: {"text": "Long oak roots", "authors": names, "year": year} for id, (names, year) in AUTHORS.items()}
    papers["unshared"] = {"text": "Elm", "authors": ["Okafor"]}
    return build(papers, filters={"authors": str, "year": int})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Müller et al. [1] study oaks", ["early", "late", "second"]),
        ("Oaks are deep (Müller, 2019)", ["late", "early", "second"]),
        ("Müller's oaks", ["early"]),
        ("As van der Maaten shows of oaks", ["particles"]),
        ("O'Neill-Ray [1] digs up oaks", ["irish"]),
        ("Long roots of oaks", ["other"]),
        ("Long et al. dig up oaks", ["word"]),
        ("Okafor [1] digs up oaks", ["unshared"]),
    ],
)
def test_the_authors_that_a_text_names_count(authored, text, expected):
    assert best(authored, text)[: len(expected)] == expected


def test_a_score_does_not_depend_on_what_recalled_the_paper(authored):
    text = "Müller et al. [1] study long oak roots, and Reed [2] does too."
    remembered = Matcher(authored, "lexical").match(text, 9)
    afresh = Matcher(authored, "lexical", recall={"bm25": 50}).match(text, 9)
    assert len(afresh.papers) == len(AUTHORS)
    assert remembered.papers == afresh.papers


def test_a_named_author_passes_no_filter(authored):
    text = "Müller (2019) on oaks"
    [found] = Matcher(authored, "lexical").suggest([Paragraph(text, {"1": text})], 9, where={"year": {"$lt": 2019}})
    ids = [paper.id for paper in found["1"].papers]
    assert ids[0] == "early" and "late" not in ids


@pytest.mark.parametrize(
    "text", ["", "the of", "\ud800 Müller", "東京 大学", " ".join(f"Oak{n}" for n in range(3000))], ids=len
)
def test_any_text_is_a_query(authored, text):
    assert best(authored, f"{text} elm")[:1] in (["unshared"], ["early"])
