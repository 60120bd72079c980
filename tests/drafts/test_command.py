"""`diskbm25 cite draft`, as an author runs it."""

import codecs
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from diskbm25 import system

from ..cli.conftest import DOCS, write_lines
from ..systems import needs_links
from .conftest import ADAM, DROPOUT, UNITS

TEXT = rf"{UNITS} \cite{{TODO}}."


@pytest.fixture
def draft(cli, library):
    """Runs the verb on draft.tex, which has one marker unless the test writes another."""
    Path("draft.tex").write_text(TEXT)
    return lambda *flags, file="draft.tex": cli("cite", "draft", library.path, file, "--method", "bm25", *flags)


def test_markers_are_shown_for_people_and_for_programs(draft):
    Path("draft.tex").write_text(f"{TEXT}\n\nSourdough \x1b[31mrises [?].")
    shown = draft("-k", 1)
    assert shown.out.splitlines()[:3] == [
        r"draft.tex:1: \cite{TODO}",
        f'  "{UNITS}."',
        f"  1. {DROPOUT}  Srivastava et al. (2014): Dropout: A Simple Way to Prevent Neural Networks from Overfitting",
    ]
    assert "matched: overfitting" in shown.out
    assert 'draft.tex:3: [?]  no paper found\n  "Sourdough \\x1b[31mrises."' in shown.out
    assert shown.err == "2 open markers, 1 weak.\n"
    first, second = draft("--json").json["markers"]
    assert (first["line"], first["text"], first["weak"], first["papers"][0]["id"]) == (
        1,
        r"\cite{TODO}",
        False,
        DROPOUT,
    )
    assert (second["weak"], second["papers"], second["file"]) == (True, [], "draft.tex")
    assert draft("--json", "--where", '{"year": 1980}').json["markers"][0]["papers"] == []


@pytest.mark.parametrize(
    ("mark", "encoding", "flags"),
    [
        (b"", "utf-8", []),
        (codecs.BOM_UTF8, "utf-8", []),
        (b"", "utf-8", ["--encoding", "utf-8-sig"]),
        (codecs.BOM_UTF16_LE, "utf-16-le", []),
        (codecs.BOM_UTF16_BE, "utf-16-be", ["--encoding", "utf-16"]),
        (codecs.BOM_UTF32_LE, "utf-32-le", []),
        (b"", "utf-16-le", ["--encoding", "utf-16"]),
        (b"", "cp1252", []),
        (b"", "mac-roman", []),
        (b"", "gb18030", ["--encoding", "gb18030"]),
    ],
)
def test_the_copy_differs_only_in_its_keys(draft, mark, encoding, flags):
    text = f"% Café “déjà vu” \\cite{{TODO}}\r\n\r\n\t{TEXT}  \r\nMixed\nendings\rand no last one"
    Path("draft.tex").write_bytes(original := mark + text.encode(encoding))
    assert draft("--output", "copy.tex", *flags).status == 0
    assert Path("copy.tex").read_bytes() == mark + text.replace("TODO}.", f"{DROPOUT}}}.").encode(encoding)
    assert Path("draft.tex").read_bytes() == original


@pytest.mark.parametrize(
    ("data", "flags", "message"),
    [
        (b"PK\3\4\0\0", [], "is not text; save it as"),
        (b"%PDF-1.7\n", [], "is not text"),
        (b"caf\xe9", ["--encoding", "utf-8"], "is not UTF-8"),
        (b"a", ["--encoding", "nonsense"], "no encoding called"),
        (b"a", ["--encoding", "hex"], "is not HEX"),
        (b" " * ((16 << 20) + 1), [], "over 16,777,216 bytes"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(draft, data, flags, message):
    Path("draft.tex").write_bytes(data)
    done = draft(*flags)
    assert (done.status, message in done.err) == (1, True), done.err


@pytest.mark.parametrize("flag", ["--output", "--bib"])
@pytest.mark.parametrize(
    "name", ["draft.tex", "./sub/../draft.tex", "soft.tex", "hard.tex", "here/draft.tex", "part.tex"]
)
@needs_links
def test_no_file_of_the_draft_is_written_over(draft, flag, name):
    Path("draft.tex").write_text(text := rf"{TEXT} \input{{part}}")
    Path("part.tex").write_text(TEXT)
    os.mkdir("sub"), os.symlink("draft.tex", "soft.tex"), os.link("draft.tex", "hard.tex"), os.symlink(".", "here")
    done = draft(flag, name)
    assert (done.status, "never written over" in done.err) == (1, True)
    assert (Path("draft.tex").read_text(), Path("part.tex").read_text()) == (text, TEXT)


@needs_links
def test_a_library_is_not_written_over(draft):
    shutil.copy(DOCS / "papers.bib", "mine.bib")
    os.symlink("mine.bib", "link")
    for flags in (
        ["--bib", "mine.bib", "--output", "copy.tex"],
        ["--bib", "link"],
        ["--output", "mine.bib"],
        ["--output", "link"],
    ):
        assert draft(*flags).status == 1
    assert Path("mine.bib").read_bytes() == (DOCS / "papers.bib").read_bytes()
    assert "same file" in draft("--output", "both", "--bib", "./both").err
    assert "folder does not exist" in draft("--output", "copy.tex", "--bib", "absent/cited.bib").err
    assert sorted(os.listdir()) == ["draft.tex", "link", "mine.bib"]


def test_its_own_files_are_written_again_until_the_entries_are_edited(draft):
    flags = "--output", "copy.tex", "--bib", "cited.bib"
    assert (
        draft(*flags).err
        == "1 open marker, 0 weak. Wrote copy.tex with 1 key filled in. Wrote the entries to cited.bib.\n"
    )
    Path("draft.tex").write_text(rf"{TEXT} Then \cite{{{ADAM}}}.")
    assert draft(*flags).status == 0
    assert ADAM in Path("copy.tex").read_text()
    Path("cited.bib").write_text(edited := Path("cited.bib").read_text() + "@misc{mine, title={Mine}}\n")
    assert (ADAM in edited, DROPOUT in edited) == (True, True)
    assert "has been edited" in draft(*flags).err
    assert Path("cited.bib").read_text() == edited


def test_the_copy_can_go_down_a_pipe(draft):
    assert draft("--output", "-").out == TEXT.replace("TODO", DROPOUT)
    assert draft("--output", "-", "--json").status == 2


def test_the_markers_of_an_included_file_are_named(draft):
    Path("main.tex").write_text(r"\input{draft}")
    done = draft("--output", "copy.tex", file="main.tex")
    assert done.out.startswith("draft.tex:1: ")
    assert "the copy does not hold draft.tex" in done.err


def test_match_points_to_draft_and_still_answers(cli, library):
    done = cli("cite", "match", library.path, "dropout.tex", "--method", "bm25")
    assert (done.status, DROPOUT in done.out) == (0, True)
    assert system.shell_command(["diskbm25", "cite", "draft", library.path, "dropout.tex"]) in done.err
    assert cli("cite", "match", library.path, "On dropout see notes.txt", "--method", "bm25").err == ""


def compiled(name):
    """Gives the keys of the reference list, and those that LaTeX could not find."""
    for command in (
        ["pdflatex", "-interaction=nonstopmode"],
        ["bibtex"],
        *[["pdflatex", "-interaction=nonstopmode"]] * 2,
    ):
        done = subprocess.run([*command, name], capture_output=True, text=True, errors="replace", timeout=60)
        assert done.returncode == 0, done.stdout
    listed = re.findall(r"(?s)\\bibitem(?:\[.*?\])?\{([^{}]*)\}\n", Path(f"{name}.bbl").read_text(encoding="utf-8"))
    return set(listed), re.findall(r"Citation `(.*?)'", done.stdout)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_the_filled_sample_compiles_with_the_written_entries(draft):
    markers = draft("--output", "filled.tex", "--bib", "cited.bib", "--json", file=DOCS / "draft.tex").json["markers"]
    confident = {marker["papers"][0]["id"] for marker in markers if not marker["weak"]}
    assert {"vaswani_attention_2017", DROPOUT} < confident
    assert compiled("filled") == ({*confident, ADAM}, [])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_a_library_of_titles_and_texts_compiles_too(cli):
    papers = [{"id": "p_1", "title": "50% of R&D_costs", "text": UNITS}, {"id": "7", "title": "Café", "text": "Units"}]
    papers += [{"id": f"other{n}", "title": "Other", "text": "Units"} for n in range(8)]
    cli("index", "plain.idx", write_lines("papers.jsonl", *papers), "--fields", "title,text")
    body = rf"{TEXT} See \cite{{7}}. \bibliographystyle{{plain}}\bibliography{{cited}}"
    Path("draft.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    cli("cite", "draft", "plain.idx", "draft.tex", "--method", "bm25", "--output", "filled.tex", "--bib", "cited.bib")
    assert compiled("filled") == ({"p_1", "7"}, [])
