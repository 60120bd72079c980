import gzip
import json

import pytest

from diskbm25 import Index
from diskbm25.sources import BadInput, read
from diskbm25.sources.libraries.latex import to_text

from ..cli.conftest import DOCS, cli  # noqa: F401

REFERENCES = DOCS / "references.bib"


@pytest.fixture
def papers(tmp_path):
    def papers(text, name="in.bib", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read(tmp_path / name, **options))

    return papers


def having(paper, **wanted):
    assert {key: paper.get(key) for key in wanted} == wanted


@pytest.mark.parametrize(
    "latex, text",
    [
        (r"B{\"u}che B\"{u}che B\"uche B{\"{u}}che", "Büche Büche Büche Büche"),
        (r"Garc{\'\i}a Garc\'{\i}a Garc{\'{i}}a Mart\'\i n", "García García García Martín"),
        (r"Dvo{\v{r}}{\'a}k Fran\c cois Erd\H{o}s {\L}\k{a}cki {\AA}se", "Dvořák François Erdős Łącki Åse"),
        (r"Stra\ss e Stra{\ss}e S\o{}ren", "Straße Straße Søren"),
        (r"Nguy{\~{\^e}}n", "Nguyễn"),
        (r"up 5% or 6\% in R&D {\&} more", "up 5% or 6% in R&D & more"),
        (r"$k$-means in $O(n \log n)$, CO$_2$ and TGF-$\beta$1", "k-means in O(n log n), CO2 and TGF-β1"),
        (r"from $5 to $10, or \$3", "from $5 to $10, or $3"),
        (r"\emph{in {V}ivo} {\em and} \textbf{bold} {\it x}", "in Vivo and bold x"),
        (r"The {\TeX}book, \LaTeX\ and \BibTeX{}", "The TeXbook, LaTeX and BibTeX"),
        (r"{\textless}i{\textgreater}E. coli{\textless}/i{\textgreater} if p{\textless}0.05", "E. coli if p<0.05"),
        (r"see \url{http://a.org/~b--c} or \href{http://x}{this}", "see http://a.org/~b--c or this"),
        (r"1--2, a~b, ``c'', hy\-phen", "1–2, a b, “c”, hyphen"),
        (r"a \textendash{} b \& c \ldots and 3 $\times$ 4", "a – b & c … and 3 × 4"),
    ],
)
def test_latex_becomes_text(latex, text):
    assert to_text(latex) == text


def test_a_library_needs_no_flags(cli):  # noqa: F811
    made = cli("index", "papers.idx", REFERENCES)
    assert made.status == 0 and "Warning" not in made.err
    with Index.open("papers.idx") as index:
        assert dict(index.settings.fields) == {"title": 2, "abstract": 1, "keywords": 1}
        assert dict(index.settings.filters) == {"authors": str, "year": int, "venue": str}
        assert [hit.id for hit in index.search("stripping")] == ["porterAlgorithmSuffix1980"]
        assert len(index.search("retrieval", where={"authors": "Büttcher, Stefan", "year": 2010})) == 1
        assert not index.search("journaltitle")
    assert cli("index", "papers.idx", REFERENCES, "--json").json["replaced"] == 3


@pytest.mark.parametrize(
    "name, saved",
    [
        ("in.bib", lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()),
        ("in.bib", lambda text: text.replace("\n", "\r").encode("utf-16")),
        ("IN.BIB.gz", lambda text: gzip.compress(text.encode())),
        ("in.bib", lambda text: "Written by a program, me@example.org\n\n" + text + "@Comment{jabref-meta: a;}"),
        ("in.bib", lambda text: '@preamble{"\\def\\x{y}"}\n' + text.replace("@book{", "@ BOOK\n{")),
        ("in.bib", lambda text: text + "%@misc{old,\n%  title = {Old},\n%}\n% @misc{older, title={x}}\n"),
        ("in.bib", lambda text: text.replace("  year={2010},", "% note={a, b},\n  year={2010}, % sure, I think")),
        ("in.bib", lambda text: text.replace("{MIT Press}", "{MIT Press} % last")),
        ("in.bib", lambda text: text.replace("year={2010}", 'YEAR = 2010, year = "1999"')),
        ("in.bib", lambda text: text.replace("\n", " ").partition("them.")[2]),
    ],
)
def test_a_library_as_it_is_really_saved(papers, name, saved):
    assert papers(saved(REFERENCES.read_text()), name) == list(read(REFERENCES))


def test_names(papers):
    (paper,) = papers(
        r"""@misc{a, author = {Ludwig van Beethoven AND {Barnes and Noble, Inc.} and King, Jr., Martin L. and
            {\'E}mile Zola and family=Berg, given=Jan, prefix=van den, useprefix=true and Plato and others}}"""
    )
    assert paper["authors"] == [
        *("van Beethoven, Ludwig", "Barnes and Noble, Inc.", "King, Martin L., Jr."),
        *("Zola, Émile", "van den Berg, Jan", "Plato"),
    ]


@pytest.mark.parametrize(
    "fields, year, month",
    [
        ("year = 2001, month = jul", 2001, 7),
        ('year = "{2001}", month = July # "~4"', 2001, 7),
        ("date = {2001-07-04/2002}", 2001, 7),
        ("year = {2001a}, month = {07}", 2001, 7),
        ("year = {in press}", None, None),
    ],
)
def test_dates(papers, fields, year, month):
    having(papers(f"@misc{{a, {fields}}}")[0], year=year, month=month)


def test_values(papers):
    (paper,) = papers(
        '@article(a, title = "A {"}b{"} # c", abstract = {It is 95\n% sure, "or so.\n@home\nToo},'
        r" keywords = {x;y, z}, keywords = {w}, doi = {https://doi.org/10.1/a\_b}, file = {/home/me/a.pdf})"
    )
    having(paper, title='A "b" # c', abstract='It is 95 % sure, "or so. @home Too', doi="10.1/a_b")
    assert paper["keywords"] == ["x", "y, z", "w"] and "/home" not in paper["bibtex"]


def test_an_entry_stands_alone(papers):
    child, _ = papers(
        """@string{Conf = "Conference"}
        @inproceedings{a, title = {Part}, crossref = {ALL}}
        @proceedings{all, title = conf # { on } # "Trees", year = 1999, abstract = {All.}, crossref = {a}, xdata = {x}}
        @xdata{x, publisher = {Oak}}"""
    )
    having(child, title="Part", venue="Conference on Trees", year=1999, abstract="", publisher="Oak")
    assert "crossref" not in child["bibtex"] and papers(child["bibtex"]) == [child]


def test_abbreviations_come_from_an_earlier_file(papers, tmp_path):
    with pytest.warns(UserWarning, match=r"no @string defines 'jt' \(line 1\)"):
        assert papers("@article{a, journal = jt}")[0]["venue"] == "jt"
    (tmp_path / "names.bib").write_text("@string{jt = {Journal of Trees}}")
    assert [paper["venue"] for paper in read(tmp_path / "names.bib", tmp_path / "in.bib")] == ["Journal of Trees"]


@pytest.mark.parametrize(
    "entry, cause",
    [
        ("@misc{b, title = {Open, year = 1}", "not valid BibTeX"),
        ("@misc{b, title = {B}\n year = {1}}", "missing comma"),
        ("@misc{b, year = 1\n title = {B}}", "missing comma"),
        ("@misc{b\n title = {B}}", "not valid BibTeX"),
        ("@misc{b, title = {B}},\n year = {1}}", "brace too many"),
        ("@misc{b c, title = {B}}", "cannot cite the key 'b c'"),
        ("@misc{a, title = {Other}}", "another title has the key 'a'"),
        ("@string{x = {" + "x" * 6000 + "}} @string{y = x # x}", "too long"),
    ],
    ids=range(8),
)
def test_a_bad_entry_is_named_by_its_line(papers, entry, cause):
    text = f"@misc{{a, title = {{A\\\\\n}}}}\n\n{entry}\n@misc{{c, title = {{C}}}}\n"
    with pytest.raises(BadInput, match=f"in.bib, line 4: .*{cause}"):
        papers(text)
    errors = []
    assert [paper["id"] for paper in papers(text, on_error=errors.append)] == ["a", "c"] and len(errors) == 1


def test_abbreviations_cannot_fill_memory(papers, monkeypatch):
    monkeypatch.setattr("diskbm25.sources.libraries.bibtex.RECORD_BYTES", 2500)
    with pytest.raises(BadInput, match="line 4: its @strings take the library past 2,500"):
        papers("@string{x = {" + "x" * 1000 + "}}\n" + "@misc{a, title = x}\n" * 9)


@pytest.mark.parametrize("name", ["in.bib", "in.ris"])
def test_another_kind_of_file_is_refused(papers, name):
    with pytest.raises(BadInput, match=r"line 1: the file has no .*--format"):
        papers("<html>Sign in</html>", name)


RIS = """Provider: A database

TY  - JOUR
TI  - The <i>oak</i>'s
  roots
AU  - Müller, Jörg
AU  - Forest Service
T2  - Trees
AB  - Deep.
AB  - Wide.
DA  - 2009/05/21/
PY  - 2009
SP  - 1
EP  - 9
KW  - oak
roots, deep
ER  -

TY  - CPAPER
T1  - Oak's leaves
A1  - Muller,J.
Y1  - 2009///
N2  - Green.
ER  -
TY  - BOOK
ID  - muller2009oaks
BT  - Elms
ER  -
"""


def test_ris(papers):
    first, second, third = papers("\ufeff" + RIS.replace("\n", "\r\n"), "in.ris")
    having(first, id="muller2009oaks-2", title="The oak's roots", abstract="Deep. Wide.", year=2009, month=5)
    having(first, authors=["Müller, Jörg", "Forest Service"], keywords=["oak", "roots, deep"], pages="1–9")
    having(second, id="muller2009oaks-3", authors=["Muller, J."], abstract="Green.", type="inproceedings")
    having(third, id="muller2009oaks", title="Elms", venue=None, year=None)


def test_ris_that_was_copied_from_a_page(papers):
    assert papers(RIS.replace("  - ", " \xa0– "), "in.ris") == papers(RIS, "in.ris")


@pytest.mark.parametrize("lost, line, cause", [("ER  -\n", 3, "no end"), ("TY  - CPAPER\n", 19, "no start")])
def test_a_broken_ris_record_does_not_join_its_neighbour(papers, lost, line, cause):
    errors = []
    assert len(papers(RIS.replace(lost, "", 1), "in.ris", on_error=errors.append)) == 2
    assert len(errors) == 1 and f"line {line}: the record has {cause}" in str(errors[0])


CSL = [
    {
        "id": "http://zotero.org/users/1/items/ABCD",
        "type": "article-journal",
        "title": 'On <span class="nocase">elms</span> &amp; oaks',
        "container-title": "Trees",
        "author": [{"family": "Berg", "non-dropping-particle": "van", "given": "Jan"}, {"literal": "Forest Service"}],
        "issued": {"date-parts": [["2020", 8, 27]]},
        "keyword": "elm, oak",
    },
    {"id": "x", "citation-key": "ash", "title": ["Ash"], "issued": {"raw": "May 1999"}},
    {"id": "y", "note": "Read it\nCitation Key: yew", "title": "Yew", "issued": {"date-parts": [[None]]}},
    {"id": 7, "title": "Fir"},
]


def test_csl(papers):
    found = papers(json.dumps(CSL), "in.json", format="csl")
    assert [(paper["id"], paper["year"]) for paper in found] == [
        *(("vanberg2020elms", 2020), ("ash", 1999), ("yew", None), ("7", None))
    ]
    having(found[0], title="On elms & oaks", authors=["van Berg, Jan", "Forest Service"], venue="Trees", month=8)
    with pytest.raises(BadInput, match="line 2: 'author' must be a list"):
        papers('[{"title": "A"},\n{"title": "B", "author": "Lee"}]', "in.json", format="csl")


def test_json_and_folders_are_read_as_they_were(papers, tmp_path):
    assert papers(json.dumps(CSL), "in.json") == CSL
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.bib").write_text(REFERENCES.read_text())
    (folder / "b.ris").write_text(RIS)
    assert [page["id"] for page in read(folder)] == ["notes/a.bib", "notes/b.ris"]
    assert list(read(folder, format="bibtex")) == list(read(REFERENCES))


def test_a_library_beside_other_records(tmp_path):
    (tmp_path / "more.jsonl").write_text('{"id": "n", "body": "A note."}')
    corpus = read(REFERENCES, tmp_path / "more.jsonl")
    assert corpus.weighted_fields() == {"title": 2, "abstract": 1, "keywords": 1, "body": 1}
    assert corpus.filters() == {}
