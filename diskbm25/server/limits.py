"""The sizes and times that a request may not pass, beside the library's own. docs/server.md lists them."""

HEADER_BYTES = 1 << 20
BODY_BYTES = 16 << 20
HITS = 1000  # k
OFFSET = 100_000
BATCH_QUERIES = 1000
BATCH_HITS = 100_000  # queries times k
BATCH_DOCUMENTS = 10_000  # added, or named by id, in one request
FACET_KEYS = 100
FACET_ROWS = 1000  # values, or edges of ranges, for one key
COMPLETIONS = 1000
SNIPPET_WIDTH = 10_000
SNIPPET_SOURCE = 100_000  # characters of a document in which its snippet is sought
EXCERPT_SOURCE = 2_000_000  # Matches are sought in this many characters of a field.
MARKS = 10_000  # This many matches are marked in a field.
LOCATED = 1000  # This many of them are given their lines.
DRAFT_CHARACTERS = 1 << 20
MARKERS = 200  # This many may be open in a draft.
CANDIDATES = 100  # This many papers may be asked for each of them.
SAMPLE = 400  # This many documents are read to learn the keys.
CHUNK_BYTES = 1 << 20  # A longer reply is streamed.
STREAMS = 128  # This many replies may be streamed at once.

STALL_SECONDS = 30  # The server waits this long for a client to send or to read.
BYTES_A_SECOND = 1000  # Moving this many earns the client one of those seconds back.
IDLE_SECONDS = 5  # A connection is kept this long for another request.
GRACE_SECONDS = 60  # Requests may finish after a signal, even a write that waits for another writer.
