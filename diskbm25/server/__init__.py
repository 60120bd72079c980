"""The HTTP server behind `diskbm25 serve`. docs/server.md describes it."""

from ..frontend.helpers import needs

with needs("server"):
    from .running import Listener, serve

__all__ = ["Listener", "serve"]
