import shutil
import subprocess
from pathlib import Path

import pytest

from diskbm25 import InvalidArgument
from diskbm25.citations.bibliography import bibliography
from diskbm25.sources import read

REFERENCES = Path(__file__).parents[2] / "docs" / "references.bib"
SPECIAL = r"50% of R&D_1 costs $5 #2 {a \input{b} ~c ^d <e> |f| @g"
BUILT = [
    {
        "id": "special",
        "type": "inproceedings",
        "title": SPECIAL,
        "authors": ["Łącki, Émile", "King, Martin, Jr.", "Food and Drug Administration", "Forest Service"],
        "year": 2020,
        "month": 7,
        "venue": "Trees & Shrubs",
        "pages": "1–9",
        "doi": "10.1/a_b",
        "url": "http://example.org/a_b%20c#d~e&f",
    },
    {"id": 7, "title": 'TGF-β ≤ 5 µm at 3 °C — «ﬁne» „so“ "q" CO₂ x² þ đ Nguyễn\x00', "author": "Ann Lee and Jan Berg"},
    {"id": "DBLP:conf/a_b", "text": "No title.", "authors": [{"name": "Lee"}, None], "year": "2001-02", "venue": {}},
]
CARELESS = r"""@book{careless, title = {R&D at 5% in C#, a_b and $x_1^2$ with α \{ {\k{e}} \th},
    author = {Žižek, Émile and family=Loo, given=A, prefix=de, useprefix=true},
    date = {2020-01}, publisher = {Cost in $},
    series = {\noopsort{a}\mkbibquote{B}},
    note = {\url{http://example.org/a_b%20c}}}"""


def read_back(text, tmp_path):
    (tmp_path / "back.bib").write_text(text)
    return list(read(tmp_path / "back.bib"))


def test_a_stored_entry_is_written_once_under_its_id():
    first, *_ = read(REFERENCES)
    assert bibliography([first, first]) == first["bibtex"]
    assert bibliography([first | {"id": "other"}]) == first["bibtex"].replace(first["id"], "other")
    assert bibliography([]) == ""


def test_a_built_entry_reads_back_as_its_paper(tmp_path):
    special, plain, _ = read_back(bibliography(BUILT), tmp_path)
    assert {key: special[key] for key in BUILT[0]} == BUILT[0]
    assert plain["authors"] == ["Lee, Ann", "Berg, Jan"]


@pytest.mark.parametrize("ids", [["a b"], ["a},x"], ["Lee", "lee"]])
def test_ids_that_bibtex_cannot_take(ids):
    with pytest.raises(InvalidArgument, match=ids[-1]):
        bibliography({"id": id} for id in ids)


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs pdflatex and bibtex")
@pytest.mark.parametrize("style, package", [("abbrv", ""), ("plainnat", "natbib"), ("plainnat", "natbib,url")])
def test_it_compiles(tmp_path, style, package):
    papers = [*BUILT, *read(REFERENCES), *read_back(CARELESS, tmp_path)]
    (tmp_path / "out.bib").write_text(bibliography(papers))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{package}}}\begin{{document}}"
        rf"\cite{{{','.join(str(paper['id']) for paper in papers)}}}"
        rf"\bibliographystyle{{{style}}}\bibliography{{out}}\end{{document}}"
    )
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper"]
    for command in latex, ["bibtex", "paper"], latex, latex:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert "undefined" not in done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(papers)
