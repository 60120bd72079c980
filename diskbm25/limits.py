"""The sizes past which input is refused. docs/limits.md lists them."""

DOCUMENTS = 2**31 - 1
DOCUMENT_CHARACTERS = 32 << 20  # of searched text
STORED_BYTES = 128 << 20
STORED_DEPTH = 100  # levels of containers, counting the document or the record itself
ID_BYTES = 1024
FIELD_WEIGHT = 100
FIELD_VALUES = 1 << 20  # in an index of one field with positions; each doubling of the fields halves it
FILTER_ROW_BYTES = 1 << 20  # all of one document's filter values
FILTER_NAMES = 10_000  # in one document, under filters of type any
FILTER_NAME_CHARACTERS = 1024  # of each of those, with its dots
FILTER_DEPTH = 32
FILTER_CONDITIONS = 1024
FILTER_VALUES = 100_000
QUERY_CHARACTERS = 1 << 20
QUERY_TERMS = 4096  # distinct ones
QUERY_WEIGHTS = (1e-6, 1e6)  # or 0
QUERY_CLAUSES = 16_384  # with their terms
QUERY_DEPTH = 64
QUERY_WORDS = 100_000  # in one text of a query that is more than a bag of terms
QUERY_EXPANSIONS = 250_000  # words that its prefixes and typos lead to
PHRASE_WORDS = 1024
PHRASE_SLOP = 1000
FUZZY_EDITS = 2
SYNONYMS = 250_000  # keys and alternatives
PARAMETER = 1e4  # k1 and delta
RECORD_BYTES = 1 << 20
