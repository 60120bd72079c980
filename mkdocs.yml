# `mkdocs build` writes the manual to build/site, and `mkdocs serve` shows it. Both need the `docs` extra.
site_name: diskbm25
site_description: Exact, updatable BM25 search that lives on disk
site_dir: build/site
use_directory_urls: false  # so that the site also works when it is opened from a folder

# A broken link or anchor, or a page that is missing from `nav`, fails the build.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [tools/site.py]
watch: [README.md, diskbm25]

theme:
  name: material
  font: false  # The site then loads no fonts from elsewhere.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false  # Only the source is read, so no compiler and no other extra is needed.
            docstring_options:
              returns_multiple_items: false
              warn_missing_types: false
              warn_unknown_params: false  # `**options` are named too.
            docstring_section_style: list
            filters: ["!^_"]
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Search:
      - search.md
      - queries.md
      - results.md
      - feedback.md
      - shop.md
      - analysis.md
  - Index your data:
      - inputs.md
      - folders.md
      - documents.md
      - formats.md
      - libraries.md
  - Look after an index:
      - updating.md
      - merging.md
      - damage.md
      - shards.md
      - upgrading.md
  - Put it to work:
      - server.md
      - mcp.md
      - embedding.md
      - langchain.md
      - llama-index.md
      - haystack.md
      - migrating.md
      - compat.md
  - Write and measure:
      - drafts.md
      - citations.md
      - evaluation.md
      - pyterrier.md
  - Look up:
      - cli.md
      - Python API:
          - api.md
          - api/diskbm25.md
          - api/query.md
          - api/sources.md
          - api/evaluation.md
          - api/citations.md
          - api/cluster.md
          - api/integrations.md
      - glossary.md
      - limits.md
      - systems.md
      - stability.md
      - performance.md
      - scale.md
  - Work on diskbm25:
      - contributing.md
      - architecture.md
      - format.md
