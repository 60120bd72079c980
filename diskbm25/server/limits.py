"""The sizes past which a request is refused, beside the library's own. docs/server.md lists them."""

BODY_BYTES = 16 << 20
HITS = 1000  # k
OFFSET = 100_000
BATCH_QUERIES = 1000
BATCH_HITS = 100_000  # queries times k
BATCH_DOCUMENTS = 10_000  # added, or deleted by id, in one request
SNIPPET_WIDTH = 10_000
SNIPPET_SOURCE = 100_000  # characters of a document in which its snippet is sought
