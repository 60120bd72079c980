"""The first release had `Settings` here, so its pickles look for it here."""

from .schema.settings import Settings

__all__ = ["Settings"]
