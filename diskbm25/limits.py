"""The sizes past which input is refused. docs/limits.md lists them."""

DOCUMENTS = 2**31 - 1
DOCUMENT_CHARACTERS = 32 << 20  # of searched text
STORED_BYTES = 128 << 20
STORED_DEPTH = 100  # levels of containers, counting the document or the record itself
ID_BYTES = 1024
FIELD_WEIGHT = 100
FILTER_ROW_BYTES = 1 << 20  # all of one document's filter values
FILTER_NAMES = 10_000  # in one document, under filters of type any
FILTER_NAME_CHARACTERS = 1024  # of each of those, with its dots
FILTER_DEPTH = 32
FILTER_CONDITIONS = 1024
FILTER_VALUES = 100_000
QUERY_CHARACTERS = 1 << 20
QUERY_TERMS = 4096  # distinct ones
QUERY_WEIGHTS = (1e-6, 1e6)  # or 0
PARAMETER = 1e4  # k1 and delta
RECORD_BYTES = 1 << 20
