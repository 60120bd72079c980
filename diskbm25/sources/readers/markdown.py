"""A Markdown file's title, front matter and lines, which stay as they were typed."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .content import DATA_URL, Content, Line
from .frontmatter import read_front_matter

# The parser is slow beside indexing, so it looks only this far for a title, or for the headings that start passages.
_TITLE_REACH, _HEADINGS_REACH = 1 << 13, 1 << 20
_TITLE_MARKUP = 2000

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")


def read_markdown(text: str, with_headings: bool) -> Content:
    """The title is the front matter's, or else the first heading of level 1."""
    text = DATA_URL.sub("", text)
    title, keys, front = read_front_matter(text)
    body = text.split("\n")[len(front) :]
    source = "\n".join(body)
    title = title or _title(_BLOCKS.parse(source[:_TITLE_REACH] + source[_TITLE_REACH:].partition("\n")[0]))
    tokens = _BLOCKS.parse(source[:_HEADINGS_REACH]) if with_headings else []
    headings = {len(front) + at for token, _ in _headings(tokens) if token.map for at in range(*token.map)}
    lines = [Line(line, at + 1, at in headings) for at, line in enumerate(front + body)]
    return Content(title, lines, keys)


def _headings(tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    """Yields each heading that is in no list or quotation, with its markup."""
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            yield token, tokens[at + 1].content


def _title(tokens: Sequence[Token]) -> str:
    markup = next((markup for token, markup in _headings(tokens) if token.tag == "h1"), "")
    parts = _INLINE.parseInline(markup[:_TITLE_MARKUP])[0].children or ()
    words = (
        part.content if part.type in ("text", "code_inline") else " " * part.type.endswith("break") for part in parts
    )
    return " ".join("".join(words).split())
