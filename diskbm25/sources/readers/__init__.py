"""A reader for each kind of file: JSON, CSV, Parquet and other tables, pages of text, and lists of words."""
