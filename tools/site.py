"""MkDocs's hooks, which let the same Markdown serve a repository's viewer and the site."""

import re
from pathlib import Path

from mkdocs.structure.files import File


def on_files(files, config):
    """Makes the README the first page, so that its links are checked like any other page's."""
    readme = Path(config.config_file_path).with_name("README.md").read_text(encoding="utf-8")
    files.append(File.generated(config, "index.md", content=readme.replace("](docs/", "](")))
    return files


def on_page_markdown(markdown, **_):
    """In a table, GitHub needs a backslash before a bar in code, and MkDocs would show that backslash."""

    def unescaped(row):
        return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"(?m)^\|.*", unescaped, markdown)
