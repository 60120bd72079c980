import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import InvalidArgument
from diskbm25.citations.embedding import pairs

digits = st.sampled_from("0123456789")


@given(st.lists(st.tuples(digits, st.lists(digits, max_size=8)), max_size=8))
def test_every_pair_gets_its_own_score_and_nothing_is_computed_twice(rows):
    papers, judged = [], []

    def encode(texts):
        return np.array(texts, np.float32)

    def encode_papers(texts):
        assert len(texts) <= 3
        papers.extend(texts)
        return encode(texts)

    def judge(some):
        judged.extend(some)
        return encode([text + paper for text, paper in some])

    plan = pairs.Pairs([text for text, _ in rows], [candidates for _, candidates in rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "BLOCK", 3)
        apart = plan.score_apart(encode, encode_papers, lambda u, v: 10 * u + v)
    expected = [[int(text + paper) for paper in candidates] for text, candidates in rows]
    assert [row.tolist() for row in apart] == [row.tolist() for row in plan.score_together(judge)] == expected
    assert len(papers) == len(set(papers))
    assert len(judged) == len(set(judged))


@pytest.mark.parametrize(("texts", "candidates"), [(["a"], []), ("a", [["b"]]), (["a"], ["b"])])
def test_each_text_needs_a_list_of_candidates(texts, candidates):
    with pytest.raises(InvalidArgument, match="a list of candidates"):
        pairs.Pairs(texts, candidates)
