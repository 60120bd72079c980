"""TREC's topic files: the classic ones, whose tags are never closed, and the XML of later tracks."""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..textfiles.layout import Line
from ..textfiles.listings import Path, bad

# The files of one track differ in how they spell a field, so each field has one name here.
FIELD_NAMES = {
    "num": "number",
    "query": "title",
    "desc": "description",
    "narr": "narrative",
    "smry": "summary",
    "con": "concepts",
    "dom": "domain",
}
_START = re.compile(r"\s*<(?:\?xml|!doctype(?! html)|top|topics?|webtrack\d*)(?:[\s>]|$)", re.IGNORECASE)
_TOPIC = re.compile(r"<(top|topic)(\s[^<>]*)?>", re.IGNORECASE)
_TOPIC_END = re.compile(r"</(?:top|topic)\s*>", re.IGNORECASE)
_NUMBER = re.compile(r"""\s(?:number|num|id)\s*=\s*["']?([^\s"']+)""", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][\w-]*)(?:[\s/][^<>]*)?>", re.IGNORECASE)
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,8};")
_LANGUAGE = re.compile(r"\A[a-z]{2}-")  # CLEF writes <EN-title>.
_LABELS = {
    name: re.compile(rf"\A\s*{label}(?:[ \t]*:|[ \t]*\n(?=\s*\S))", re.IGNORECASE)
    for name, label in {
        "number": "Number",
        "title": "Topic",
        "description": "Description",
        "narrative": "Narrative",
        "summary": "Summary",
        "concepts": r"Concept\(s\)",
        "domain": "Domain",
    }.items()
}
# The judgments of these tracks leave out the topics' prefixes, and those of every track leave out leading zeros.
_PREFIXED = re.compile(r"(?:MB|NP|TD|WT04-)?([0-9]+)")


def has_topics(head: Sequence[Line]) -> bool:
    """Whether a file's first lines are those of a topic file."""
    return any(_START.match(line) for _, line in head)


def topic_id(number: str) -> str:
    """A topic's number as TREC's judgments spell it, such as 51 for 051 or MB051."""
    return (found[1].lstrip("0") or "0") if (found := _PREFIXED.fullmatch(number)) else number


def read_topics(path: Path, lines: Iterable[Line]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields each topic's line and its fields, among which is its "number"."""
    numbers, texts = zip(*lines, strict=True)
    text = _COMMENT_OR_CDATA.sub(_as_plain_text, "\n".join(texts))
    starts = list(_TOPIC.finditer(text))
    if not starts:
        raise bad(path, numbers[0], "there is no <top> or <topic>; give each query as its id, a tab and its text")
    line = counted = 0
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        parts = defaultdict(list)
        for name, value in _fields(_TOPIC_END.split(text[start.end() : end], maxsplit=1)[0]):
            if name == "number" and name in parts:
                raise bad(path, numbers[line], f"this topic has a second number, {value!r:.80}; put <top> before it")
            parts[name].append(value)
        fields = {name: " ".join(values) for name, values in parts.items()}
        if attribute := _NUMBER.search(start[2] or ""):
            fields["number"] = attribute[1]
        if not fields.get("number"):
            raise bad(path, numbers[line], 'this topic has no number; give it <num> or number="..."')
        yield numbers[line], fields


def _as_plain_text(found: re.Match[str]) -> str:
    """Line breaks are kept, so that later lines keep their numbers."""
    return "\n" * found[0].count("\n") if found[1] is None else html.escape(found[1])


def _fields(topic: str) -> Iterator[tuple[str, str]]:
    """A field runs to its closing tag, past any markup inside it. One that is not closed runs to the next tag."""
    tags = list(_TAG.finditer(topic))
    closings = defaultdict(list)
    for place, tag in enumerate(tags):
        if tag[1]:
            closings[tag[2].lower()].append(place)
    if untagged := _cleaned("text", topic[: tags[0].start()] if tags else topic):
        yield "text", untagged
    after = 0  # This is the place of the tag that ended the last field. Those before it were markup inside the field.
    for place, tag in enumerate(tags):
        if tag[1] or place < after:
            continue
        own = closings[spelt := tag[2].lower()]
        after = own[later] if (later := bisect_right(own, place)) < len(own) else place + 1
        name = FIELD_NAMES.get(bare := _LANGUAGE.sub("", spelt), bare)
        yield name, _cleaned(name, topic[tag.end() : tags[after].start() if after < len(tags) else None])


def _cleaned(name: str, text: str) -> str:
    text = _TAG.sub(" ", _LABELS[name].sub("", text) if name in _LABELS else text)
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())
