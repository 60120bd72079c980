"""The verbs, each in the file of its name."""

from ..places import on_shards
from .analyze import analyze
from .backup import backup
from .check import check
from .cite import cite
from .compact import compact
from .complete import complete
from .completion import completion
from .count import count
from .delete import delete
from .eval import eval_queries
from .explain import explain
from .export import export
from .facets import facets
from .frequency import frequency
from .get import get
from .index import index_inputs
from .mcp import mcp
from .merge import merge_indexes
from .optimize import optimize
from .reindex import reindex
from .score import score
from .search import search
from .serve import serve
from .shards import shards
from .similar import similar
from .stats import stats
from .suggest import suggest

# These read one index or, under `shards`, several.
_READING = search, similar, count, facets, score, explain, complete, suggest, eval_queries, get, analyze, frequency
for _verb in _READING:
    shards.add_command(on_shards(_verb))

# They are in the order that --help shows.
VERBS = (
    *(index_inputs, delete, reindex),
    *_READING,
    *(stats, optimize, check, backup, compact, merge_indexes, export),
    *(shards, serve, mcp, cite, completion),
)
