"""Which tests and pages need packages beyond the `test` extra. `test-all` brings them."""

from importlib.util import find_spec

NEEDS = {
    "docs/citations.md": ["gensim", "sentence_transformers"],
    "docs/evaluation.md": ["ir_measures", "matplotlib"],
    "docs/haystack.md": ["haystack"],
    "docs/inputs.md": ["pandas", "pyarrow"],
    "docs/langchain.md": ["langchain_classic"],
    "docs/llama-index.md": ["llama_index"],
    "docs/mcp.md": ["mcp", "watchfiles"],
    "docs/migrating.md": ["bm25s"],
    "docs/pyterrier.md": ["pyterrier"],
    "docs/server.md": ["starlette", "uvicorn"],
    "docs/shards.md": ["distributed"],
    "tests/citations": ["gensim", "sentence_transformers"],
    "tests/cli/test_citing.py": ["gensim", "sentence_transformers"],
    "tests/cli/test_evaluating.py": ["ir_measures", "matplotlib"],
    "tests/cli/test_sharding.py": ["distributed"],
    "tests/cluster": ["distributed"],
    "tests/integrations/test_haystack.py": ["haystack", "pytest_asyncio"],
    "tests/integrations/test_langchain.py": ["langchain_classic", "langchain_tests"],
    "tests/integrations/test_langchain_indexing.py": ["langchain_classic", "langchain_tests"],
    "tests/integrations/test_langchain_scope.py": ["langchain_classic", "langchain_tests"],
    "tests/integrations/test_llama_index.py": ["llama_index"],
    "tests/integrations/test_pyterrier.py": ["pyterrier"],
    "tests/mcp": ["mcp", "watchfiles"],
    "tests/server": ["httpx", "psutil", "starlette", "uvicorn", "watchfiles"],
    "tests/server/page": ["playwright", "selenium", "pypdfium2"],
    "tests/server/test_generated.py": ["schemathesis"],
}


def why_skipped(path):
    """For a path from the repository's root; empty if nothing is missing."""
    missing = [name for name in NEEDS.get(path, ()) if find_spec(name) is None]
    return f'{path} needs {", ".join(missing)}: pip install -e ".[test-all]"' if missing else ""
