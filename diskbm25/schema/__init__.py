"""What an index makes of a document: its settings, its id, and its filter values."""
