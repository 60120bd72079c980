"""`diskbm25 cite draft` finds papers for a draft's open citations, as docs/drafts.md describes."""

from __future__ import annotations

import os
import textwrap
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ... import Index, InvalidArgument, system
from .. import options
from ..destinations import destination
from ..output import counted, note, say, say_json
from ..progress import shows_progress

if TYPE_CHECKING:  # The verb imports what it needs, so that other verbs start without NumPy.
    from ...citations import Candidate, Marker

_OUTPUT = click.Path(dir_okay=False)
_DRAFT_ENDINGS = ".tex", ".ltx", ".latex", ".md", ".markdown", ".qmd", ".rmd", ".txt"
_LIBRARY_ENDINGS = ".bib", ".bibtex", ".ris", ".json", ".jsonl", ".csv", ".tsv"
# BibTeX ignores this line. Its checksum tells a file that may be written again from one that has someone's work in it.
_STAMP = b"%% Written by diskbm25 cite draft, which replaces this file unless it has been edited (%08x).\n\n"
_CONTEXT_CHARACTERS = 110


@click.command("draft")
@options.index_argument
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("-k", type=int, default=5, metavar="N", help="How many papers for each marker (default 5).")
@options.where_flag
@click.option("--output", type=_OUTPUT, help="Write a copy with the confident keys filled in.")
@click.option("--bib", type=_OUTPUT, help="Write the BibTeX entries that the filled copy cites.")
@click.option("--format", type=click.Choice(["latex", "markdown", "text"]), help="The draft's (default: by its name).")
@click.option("--encoding", metavar="NAME", help="The draft's (default: UTF-8, or else a guess).")
@click.option("--method", default="default", metavar="NAME", help="Such as bm25, which needs no model.")
@click.option("--bi-encoder", metavar="MODEL", help="A hub name or a folder, in place of the default model.")
@click.option("--folder", type=click.Path(file_okay=False), help="Where vectors are kept (default INDEX/citations).")
@options.json_flag
def cite_draft(path: str, file: str, output: str | None, bib: str | None, as_json: bool, **flags: Any) -> None:
    """Suggest papers for the open citations of a draft in LaTeX, Markdown or plain text."""
    from ...citations import Matcher, read_draft

    if [output, bib, "-" if as_json else None].count("-") > 1:
        raise click.UsageError("Only one of --output, --bib and --json can go to standard output.")
    draft = read_draft(file, format=flags["format"], encoding=flags["encoding"])
    _check_destinations(path, draft.files, output, bib)
    with Index.open(path, readonly=True) as index, ExitStack() as files:
        copy, entries = (
            name and files.enter_context(destination(None if name == "-" else name)) for name in (output, bib)
        )
        models = options.given({"bi-encoder": flags["bi_encoder"]})
        method, folder = flags["method"].lower(), flags["folder"]
        matcher = Matcher(index, method, models=models, folder=folder, progress=shows_progress())
        markers = draft.suggest(index, flags["k"], where=flags["where"], matcher=matcher)
        if copy:
            copy.write(draft.filled_bytes(markers))
        if entries:
            body = draft.bibliography(index, markers).encode(errors="replace")
            entries.write(_STAMP % zlib.crc32(body) + body)
    if as_json:
        say_json({"markers": [_record(marker, file) for marker in markers]})
    elif "-" not in (output, bib):
        for marker in markers:
            _show(marker, file)
    _sum_up(markers, output, bib, as_json)


def warn_if_a_draft(path: str, words: Sequence[str]) -> None:
    """Points to this verb when `cite match` is given what looks like a file's name in place of a paragraph."""
    if len(words) != 1 or not words[0].lower().endswith(_DRAFT_ENDINGS):
        return
    if " " not in words[0] or os.path.isfile(words[0]):
        command = system.shell_command(["diskbm25", "cite", "draft", path, words[0]])
        note(f"Warning: this searches for the words in the name {words[0]}; to read the file, run: {command}")


def _check_destinations(index: str, drafts: Sequence[str], output: str | None, bib: str | None) -> None:
    for flag, name in ("--output", output), ("--bib", bib):
        if name is None or name == "-":
            continue
        if not name:
            raise click.UsageError(f"{flag} needs the name of a file.")
        if any(_is_same(name, draft) for draft in drafts):
            raise InvalidArgument(f"{name} is part of the draft, which is never written over; give {flag} another name")
        if os.path.exists(name) and _is_same(os.path.dirname(os.path.realpath(name)), index):
            raise InvalidArgument(f"{name} is part of the index; give {flag} another name")
    if output and bib and _is_same(output, bib):
        raise InvalidArgument("--output and --bib name the same file; give each its own")
    if output and os.path.isfile(output) and os.path.realpath(output).lower().endswith(_LIBRARY_ENDINGS):
        raise InvalidArgument(f"{output} exists, and may be a library; --output is for the copy of the draft")
    if bib and bib != "-" and os.path.isfile(bib) and not _is_as_written(bib):
        cause = "this command did not write it, or it has been edited since"
        raise InvalidArgument(f"{bib} exists, and {cause}; give --bib another name, or remove it")


def _is_same(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)


def _is_as_written(bib: str) -> bool:
    """Whether the file is empty, or is as this verb wrote it. The rest is read only if it starts as a stamp does."""
    with open(bib, "rb") as file:
        stamp = file.read(len(_STAMP % 0))
        return not stamp or (stamp.startswith(b"% Written by diskbm25") and stamp == _STAMP % zlib.crc32(file.read()))


def _record(marker: Marker, file: str) -> dict[str, Any]:
    return {**marker._asdict(), "papers": [paper._asdict() for paper in marker.papers], "file": marker.file or file}


def _show(marker: Marker, file: str) -> None:
    which = f" (for {marker.key})" if marker.key and any(sign in marker.text for sign in ",;") else ""
    verdict = "  no paper found" if not marker.papers else "  weak" if marker.weak else ""
    say(f"{marker.file or file}:{marker.line}: {marker.text}{which}{verdict}")
    if marker.context:
        say(f'  "{textwrap.shorten(marker.context, _CONTEXT_CHARACTERS, placeholder="…")}"')
    for rank, paper in enumerate(marker.papers, 1):
        say(f"  {rank}. {paper.id}  {_byline(paper)}{paper.title}")
        if paper.words:
            say(f"     matched: {', '.join(paper.words)}")
    say("")


def _byline(paper: Candidate) -> str:
    families = [name.partition(",")[0] for name in paper.authors]
    authors = f"{families[0]} et al." if len(families) > 2 else " and ".join(families)
    byline = " ".join(filter(None, [authors, f"({paper.year})" if paper.year else ""]))
    return byline and f"{byline}: "


def _sum_up(markers: Sequence[Marker], output: str | None, bib: str | None, as_json: bool) -> None:
    weak = sum(marker.weak for marker in markers)
    sentences = [
        f"{counted(len(markers), 'open marker')}, {weak:,} weak." if markers else "The draft has no open marker."
    ]
    if output and output != "-":
        filled = sum(marker.choice is not None and marker.file is None for marker in markers)
        sentences.append(f"Wrote {output} with {counted(filled, 'key')} filled in.")
    if bib and bib != "-":
        sentences.append(f"Wrote the entries to {bib}.")
    if not as_json:
        note(" ".join(sentences))
    if not output:
        return
    for marker in markers:
        if not marker.weak and marker.choice is None:
            note(f"Warning: line {marker.line} is left open, as the id {marker.papers[0].id!r:.80} cannot be a key")
    for file in dict.fromkeys(marker.file for marker in markers if marker.file and marker.choice):
        note(f"Warning: the copy does not hold {file}; to fill that in, run the command on it")
