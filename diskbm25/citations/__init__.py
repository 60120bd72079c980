"""From a paragraph to the papers that it cites. docs/citations.md describes it."""
