"""The first release had `Settings` here, and its pickles say so."""

from .schema.settings import Settings

__all__ = ["Settings"]
