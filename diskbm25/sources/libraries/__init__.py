"""A reference manager's library as papers: BibTeX and BibLaTeX, RIS and CSL-JSON."""
