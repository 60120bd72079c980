"""An adapter for each engine, at its fastest honest setting. Each imports its library only when used."""

from tools.engines.base import Engine
from tools.engines.bm25s import Bm25s
from tools.engines.lucene import Lucene
from tools.engines.ours import Ours
from tools.engines.pisa import Pisa
from tools.engines.tantivy import Tantivy

ENGINES: dict[str, type[Engine]] = {engine.name.lower(): engine for engine in (Ours, Lucene, Bm25s, Tantivy, Pisa)}

__all__ = ["ENGINES", "Bm25s", "Engine", "Lucene", "Ours", "Pisa", "Tantivy"]
