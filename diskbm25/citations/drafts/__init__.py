"""An author's draft: its open citations, papers for them, and a copy with their keys. docs/drafts.md describes it."""

from .candidates import Candidate
from .draft import Draft, read_draft
from .suggesting import Marker

__all__ = ["Candidate", "Draft", "Marker", "read_draft"]
