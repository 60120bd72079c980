"""The first release's pickles look for `BadInput` here."""

from ..textfiles.streams import BadInput

__all__ = ["BadInput"]
