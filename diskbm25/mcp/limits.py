"""The sizes that keep a reply small enough for a model's context. Texts are in characters. docs/mcp.md lists them."""

REPLY = 30_000  # A list of hits or of facets' values ends early to stay within this.
MESSAGE = 2000  # of an error

HITS = 50
OFFSET = 10_000
SNIPPET = 300
SNIPPET_SOURCE = 1_000_000  # A snippet is sought this far into each field.

PART = 8000  # `get` gives this much of a text unless it is asked for another length.
LONGEST_PART = 20_000

PATH = 1024
VALUE = 200  # of a stored value that is shown beside a snippet or a part
HIT_VALUES = 600  # of all such values of one hit
DOCUMENT_VALUES = 4000  # of all those that `get` shows

FACET_KEYS = 10
FACET_ROWS = 100  # values, or edges of ranges, for one key

NAMES = 60  # The description of `search` lists this many fields, and this many filters.
NAME = 80
SAMPLE = 50  # It finds the names under a pattern in this many documents.
