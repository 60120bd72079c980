"""The write path: from documents to segments, and from segments to a commit."""
