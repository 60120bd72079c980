"""Which files of a folder are documents, and how an index is kept in step with them."""
