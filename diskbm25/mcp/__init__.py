"""The Model Context Protocol server behind `diskbm25 mcp`. docs/mcp.md describes it."""

from ..frontend.helpers import needs

with needs("mcp"):
    from .running import serve
    from .tools import Tools

__all__ = ["Tools", "serve"]
