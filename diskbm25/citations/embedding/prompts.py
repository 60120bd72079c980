"""The words that a model was trained to find before a query, and before a document."""

import re
from collections.abc import Mapping
from typing import NamedTuple

# These models' cards ask for prompts, and their files declare none.
_E5 = re.compile(r"(?:^|[/\\])(?:multilingual-)?e5-(?:small|base|large)(?:-v2|-unsupervised)?[/\\]?$", re.IGNORECASE)


class Prompts(NamedTuple):
    query: str = ""
    document: str = ""


def choose_prompts(model: str, declared: Mapping[str, str | None], default: str | None) -> Prompts:
    """`declared` and `default` are `prompts` and `default_prompt_name` in the model's settings."""

    def first(*names: str | None) -> str:
        return next(filter(None, (declared.get(name) for name in names if name)), "")

    found = Prompts(first("query", default), first("document", "passage", "corpus", default))
    return Prompts("query: ", "passage: ") if not any(found) and _E5.search(model) else found
