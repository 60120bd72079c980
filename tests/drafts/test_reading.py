"""Which markers are found in each format, and which words go with them."""

import random
from itertools import pairwise

import pytest

from diskbm25 import InvalidArgument
from diskbm25.citations import Draft

from .conftest import ADAM, BLEU

LATEX = [
    (r"A \cite{} b \cite{?} c \cite{TODO} d \cite{TODO}.", ["", "?", "TODO", "TODO"]),
    (rf"A \citep[see][p.~3]{{x,{ADAM}}} and \citet*{{ y , z }}.", ["x", "y", "z"]),
    (r"A \citep[{[sic]}][see {a]b}]{x} \cite [p. 1] {y} \cite<e.g.,>[p. 3]{z}.", ["x", "y", "z"]),
    (r"\Textcite{a} \parencite*{b} \autocite[3]{c} \footcite{d} \volcite{2}[9]{e} \mycite{f}", list("abcdef")),
    (r"A \cites(all)()[see][1]{a}[2]{b,c}{d} {\em not} \parencites{e}{f} {two words}", list("abcdef")),
    (r"\newcite{a} \onlinecite{b} \citeauthor{c} \newcites{d}{e} \excited{f} \AtEveryCite{g}", list("abc")),
    ("A \\cite{a,% old: b,}\n  c}", ["a", "c"]),
    ("A [?] b [citation needed] c [Citation\nneeded] d [@?] e [1] f \\item[?] g", [""] * 4),
    (r"\nocite{a} \nocite{*} \citestyle{b} \setcitestyle{c} \citetext{see \citealp{d}} \cite{\key}", ["d"]),
    ("10\\% \\cite{a} % \\cite{b}\n\\\\% \\cite{c}\n\\url{x%20y} \\cite{d} \\verb|%| \\cite{e}", ["a", "d", "e"]),
    (r"\verb|\cite{a}| \verb*+\cite{b}+ \lstinline{\cite{c}} \lstinline[x=y]!\cite{d}! \cite{e}", ["e"]),
    *(
        (f"\\begin{{{name}}}\n$ {{ % \\cite{{a}}\n\\cite{{b}}\n\\end{{{name}}} \\cite{{c}}", ["c"])
        for name in ("verbatim", "lstlisting", "minted", "comment", "align*", "equation")
    ),
    (r"$[?]$ $$[?]$$ \([?]\) \[[?]\] \$ \cite{a} \$ $x$$y$ \cite{b}", ["a", "b"]),
    ("An unclosed $ \\cite{a}\n\nis forgotten \\cite{b}", ["b"]),
    (r"\iffalse \cite{a} \ifx\a\b \cite{b} \else \fi $\iff$ \cite{c} \else \cite{d} \fi \cite{e}", ["d", "e"]),
    ("\\iffalse % \\fi\n\\cite{a} \\fi \\let\\ifdraft\\iffalse \\newif\\iflong \\cite{b}", ["b"]),
    (r"\documentclass{x}\title{\cite{a}}\begin{document}\cite{b}\end{document}\cite{c}", ["b"]),
    (r"\newcommand{\x}[1][d]{\cite{a} $} \newcommand*\y[1]{\cite{#1}[?]} \def\z#1{\cite{b}} \cite{c}", ["c"]),
    (r"\newcommand{\be}{\begin{equation}} \newenvironment{e}{[?]}{[?]} \renewcommand{\cite}{x} {\cite{a}}", ["a"]),
    (r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}} \be x \ee \cite{a}", ["a"]),
    (
        r"\NewDocumentCommand{\x}{m}{\cite{a}} \section{On \cite{b}} \caption{From \cite{c}}\footnote{\cite{d}}",
        list("bcd"),
    ),
    (r"\cite{own,a} \begin{thebibliography}{9} \bibitem[X]{own} A book. \end{thebibliography}", ["a"]),
    (r"Unclosed \cite{a and \cite[b and \cite{c}", ["c"]),
]
MARKDOWN = [
    (f"A [@?] b [?] c [citation needed] d [@] e [@{ADAM}].", ["?", "", "", ""]),
    (f"A [see @a, p. 3; also -@b; @{BLEU}] and @c says, as @d. does [@{{e--f}}]", ["a", "b", "c", "d", "e--f"]),
    ("Mail a@b.org, <c@d.org>, [e@f.org], https://g.org/@h, [@i](https://j.org/@k), \\@l, @m@n.social, @ 5", []),
    ("[?](help) [citation needed][ref] ![?](a.png) [x](<@a>)\n\n[ref]: https://a.org/?u=@b", []),
    ("`[@a]` ``b ` [@c]`` ` [@d]", ["d"]),
    ("```\n[@a]\n```\n\n    [@b]\n\n~~~r\nx@c [?]\n~~~\n\n- item\n\n    [@d]\n\n> ```\n> @e\n> ```", ["d"]),
    ("$[?]$ $$\n@a\n$$ costs $5 [@b] or $6 [@c]", ["b", "c"]),
    ("<!-- [@a]\n\n[@b] -->\n\nText <!-- @c\n\n@d --> [@e]\n\n<pre>\n@f\n</pre>\n\n<div>\n@g\n</div>", ["e", "g"]),
    ("---\nauthor: '@a'\n---\n# Title [@b]\n\nSee @fig:c, [@tbl-d] and (@one).\n\n(@one) An example.", ["b"]),
    ("A note.[^1]\n\n[^1]: [@a]\n\n| x | y |\n|---|---|\n| [@b] | \\cite{c} 5% \\citep{d} |", list("abcd")),
]
TEXT = [("    50% of $5 [?] or `$6` [@?], @me \\cite{a} [citation needed]", ["", "?", "a", ""])]


@pytest.mark.parametrize(
    ("format", "text", "keys"),
    [(name, *case) for name, cases in {"latex": LATEX, "markdown": MARKDOWN, "text": TEXT}.items() for case in cases],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
def test_open_markers(suggest, format, text, keys, newline):
    assert [marker.key for marker in suggest(text.replace("\n", newline), format)] == keys


@pytest.mark.parametrize(
    ("format", "text", "contexts"),
    [
        (
            "latex",
            r"Before. A \emph{na\"ive} $x^2$ rule\label{l} % no" "\n" r"holds~\cite{}. After.",
            ["A naïve rule holds."],
        ),
        ("latex", rf"Cats~\cite{{{ADAM}}}, but dogs~\cite{{}} and mice \cite{{}}.", [", but dogs", "and mice."]),
        ("latex", "\\section{Head}\nOne\n% note\nline \\cite{}\n\nNext", ["One line"]),
        ("latex", r"\begin{tabular}{ll} Cats \cite{} & 1 \\ Dogs \cite{} & 2 \end{tabular}", ["Cats 1", "Dogs 2"]),
        ("markdown", "# Head\n- A *bold* [link](https://a.org) `code` [@?]\n- Next", ["A bold link"]),
        ("text", "One.\n\nTwo [?]\n\nThree.", ["Two"]),
    ],
)
def test_contexts(suggest, format, text, contexts):
    assert [marker.context for marker in suggest(text, format)] == contexts


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_marker_has_the_line_of_its_key(suggest, newline):
    markers = suggest("\ufeff[?]\n\f\u2028\n\\cite{a,\n b}".replace("\n", newline), "latex")
    assert [(each.line, each.text) for each in markers] == [(1, "[?]"), (3, r"\cite{a, b}"), (4, r"\cite{a, b}")]


def test_the_format_is_guessed_from_the_text():
    texts = r"A \citep[1]{b}", "A [@b] `\\cite{c}`", "A [?]"
    assert [Draft(text).format for text in texts] == ["latex", "markdown", "markdown"]
    with pytest.raises(InvalidArgument, match="latex, markdown or text"):
        Draft("", "docx")
    with pytest.raises(InvalidArgument, match="read_draft"):
        Draft(b"")


@pytest.mark.parametrize("format", ["latex", "markdown", "text"])
def test_any_jumble_is_read_and_only_its_markers_change(suggest, format):
    rng = random.Random(0)
    pieces = [piece for text, _ in LATEX + MARKDOWN for piece in text.split(" ")]
    pieces += [*"{}[]$%\\`@\n\r", "\n\n", *[" dropout against overfitting "] * 30]
    changed = 0
    for _ in range(150):
        draft = Draft("".join(rng.choices(pieces, k=25)), format)
        markers = suggest(draft, k=1)
        assert all(one.end <= other.start for one, other in pairwise(markers))
        expected = draft.text
        for marker in reversed([marker for marker in markers if marker.choice]):
            expected = expected[: marker.start] + marker.choice.replacement + expected[marker.end :]
        assert draft.filled(markers) == expected
        changed += expected != draft.text
    assert changed > 30
