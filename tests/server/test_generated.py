"""Requests that schemathesis makes from the server's description. `tools/serving/fuzz.py` makes many more."""

import os
import sysconfig

from tools.serving.fuzz import commands, passes

from .support import serving


def test_the_routes_that_the_page_adds_to_search_keep_to_their_description(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    flags = (
        "--include-path-regex=/(facets|complete|suggest|marks|keys|skipped)$",
        "--phases=examples,fuzzing",
        "--max-examples=25",
    )
    _, shards = commands(tmp_path)
    with serving(*shards) as client:
        assert passes(str(client.base_url), tmp_path, "", *flags, "--seed=0")
