"""The Model Context Protocol server behind `diskbm25 mcp`. docs/mcp.md describes it."""

from ..frontend.helpers import needs

with needs("mcp"):
    from .serving import serve, serve_folder

__all__ = ["serve", "serve_folder"]
