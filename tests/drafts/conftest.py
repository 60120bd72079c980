import pytest

from diskbm25 import Index
from diskbm25.citations import Draft, Matcher
from diskbm25.cli import main

from ..cli.conftest import DOCS, cli  # noqa: F401

DROPOUT, ADAM, BLEU = "srivastava_dropout_2014", "kingma_adam_2015", "papineni_bleu_2002"
VECTORS = {"mikolov_efficient_2013", "pennington_glove_2014"}
UNITS = "Units are dropped at random against overfitting"


def index_sample(path):
    with pytest.raises(SystemExit) as exit:
        main(["index", str(path), str(DOCS / "papers.bib")])
    assert exit.value.code == 0
    return path


@pytest.fixture(scope="package")
def library(tmp_path_factory):
    with Index.open(index_sample(tmp_path_factory.mktemp("library") / "papers.idx")) as index:
        yield index


@pytest.fixture(scope="package")
def suggest(library):
    """Gives the markers of a draft, or of a text in some format."""
    matcher = Matcher(library, "bm25")

    def run(draft, format=None, **options):
        return (Draft(draft, format) if isinstance(draft, str) else draft).suggest(library, matcher=matcher, **options)

    return run
