import itertools
from types import SimpleNamespace

import pytest

# A text and its paper share no word that others lack, so only training can match them.
TOPICS = {"oak": "acorn", "bee": "honey", "cow": "milk", "hen": "egg", "vine": "grape", "sheep": "wool"}
FILLERS = ["we", "use", "the", "a", "study", "of", "on", "new"]


@pytest.fixture(scope="session")
def task():
    """Six topics: examples to learn from, and a differently worded text for each paper."""
    neural = pytest.importorskip("diskbm25.citations.neural", exc_type=ImportError)
    papers = [f"a study of {word}" for word in TOPICS.values()]
    examples = [
        neural.Example(f"{' '.join(words)} {topic}", paper, [other for other in papers if other != paper])
        for topic, paper in zip(TOPICS, papers, strict=True)
        for words in itertools.combinations(["we", "use", "the", "new"], 2)
    ]
    texts = [f"new we {topic}" for topic in TOPICS]
    return SimpleNamespace(examples=examples, texts=texts, papers=papers, candidates=[papers] * len(texts))


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a real but tiny BERT, with random weights and no classifier."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLERS, *TOPICS, *TOPICS.values()]
    (folder / "vocab.txt").write_text("\n".join(words))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(words), initializer_range=0.2, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """Tiny networks gain nothing from threads, and lose much when test workers share the cores."""
    pytest.importorskip("torch").set_num_threads(1)
