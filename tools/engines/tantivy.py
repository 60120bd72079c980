"""tantivy with its queries parsed beforehand. It counts matches only when asked to, and then also finds the best.

It is spared the reading of stored ids: in one segment written by one thread, a hit's address is its row.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import COUNT, KINDS, Engine, Queries, Ranking

# The binding cannot force a merge, so one segment takes a heap that never fills.
ONE_SEGMENT_HEAP = 3_500_000_000


def create_index(path: Path | None, tokenizer: str, store: bool = False, positions: bool = False) -> Any:
    """An empty index of `_id` and `text`, in memory if there is no path."""
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("_id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field(
        "text", stored=store, tokenizer_name=tokenizer, index_option="position" if positions else "freq"
    )
    if path is None:
        return tantivy.Index(schema.build())
    path.mkdir()
    return tantivy.Index(schema.build(), str(path))


def write_one_segment(index: Any, documents: Iterable[tuple[int | str, str]]) -> None:
    """Add (id, text) pairs and commit."""
    import tantivy

    writer = index.writer(ONE_SEGMENT_HEAP, 1)
    for document_id, text in documents:
        document = tantivy.Document()
        document.add_text("_id", str(document_id))
        document.add_text("text", text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()


def analyzer(language: str) -> Any:
    """Words in lower case, less the language's stop words, stemmed. The built-in `en_stem` stops nothing."""
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
    return builder.filter(Filter.stopword(language)).filter(Filter.stemmer(language)).build()


def any_of(schema: Any, tokens: list[str]) -> Any:
    from tantivy import Occur

    return _combined(schema, tokens, Occur.Should)


def all_of(schema: Any, tokens: list[str]) -> Any:
    from tantivy import Occur

    return _combined(schema, tokens, Occur.Must)


def phrase_of(schema: Any, tokens: list[Any]) -> Any:
    """tantivy refuses a phrase of one word."""
    from tantivy import Query

    return Query.phrase_query(schema, "text", tokens) if len(tokens) > 1 else any_of(schema, tokens)


def _combined(schema: Any, tokens: list[str], occur: Any) -> Any:
    """A repeated token is folded into a weight."""
    from tantivy import Query

    clauses = []
    for token, count in Counter(tokens).items():
        term = Query.term_query(schema, "text", token, "freq")
        clauses.append((occur, term if count == 1 else Query.boost_query(term, count)))
    return Query.boolean_query(clauses)


class Tantivy(Engine):
    name = "tantivy"
    label = "tantivy-tokens"
    kinds = KINDS
    can_count = True

    def __init__(self, path: Path) -> None:
        import tantivy

        self.index = tantivy.Index.open(str(path))
        self.searcher = self.index.searcher()
        if self.searcher.num_segments != 1:
            raise RuntimeError(f"{path} has {self.searcher.num_segments} segments; a fair run needs one")

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        write_one_segment(create_index(path, "whitespace", positions=True), enumerate(corpus.token_lines()))

    def prepare(self, queries: Queries, k: int, kind: str = "any") -> Callable[[], Any]:
        parse = {"any": any_of, "all": all_of, "phrase": phrase_of}[kind]
        parsed = [parse(self.index.schema, tokens) for tokens in queries]
        if k == COUNT:
            return lambda: [self.searcher.search(query, 1, count=True).count for query in parsed]
        return lambda: [self.searcher.search(query, k, count=False).hits for query in parsed]

    def rankings(self, answers: Any) -> list[Ranking]:
        return [[(address.doc, score) for score, address in hits] for hits in answers]
