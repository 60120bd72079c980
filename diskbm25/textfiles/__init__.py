"""Text files as numbered lines and rows of cells, for the readers of documents, queries and judgments alike."""
