import pytest

from diskbm25 import Index

PAPERS = {
    "attention": ("Attention is all you need", "Transformers encode a sequence with attention alone."),
    "graphs": ("Neural message passing", "Graph networks pass messages between the nodes of a molecule."),
    "bleu": ("BLEU", "An automatic measure for the evaluation of machine translation."),
    "treebank": ("The Penn Treebank", "A large annotated corpus of English sentences with parse trees."),
    "parser": ("A statistical parser", "A lexicalised parser, trained on parse trees of English sentences."),
    "moses": ("Moses", "An open toolkit for statistical machine translation with phrases."),
    "word2vec": ("Word vectors", "Vectors of words are learned by networks from their contexts in a corpus."),
}


def documents(papers):
    return [{"id": id, "title": title, "text": text} for id, (title, text) in papers.items()]


@pytest.fixture
def library(tmp_path):
    pytest.importorskip("gensim")
    with Index.create(tmp_path / "library.idx", fields=["title", "text"]) as index:
        index.add(documents(PAPERS))
        yield index


@pytest.fixture
def prepared(library):
    from diskbm25.citations import prepare

    prepare(library, dimensions=32)
    return library
