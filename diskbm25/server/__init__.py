"""The HTTP server behind `diskbm25 serve`. docs/server.md describes it."""

from ..extras import needs

with needs("server"):
    from .running import Listener, serve

__all__ = ["Listener", "serve"]
