import json

import pytest

from diskbm25.sources.readers.content import Unreadable

from .files import read, texts

PNG = "iVBORw0KGgo" * 20


def read_notebook(tmp_path, notebook):
    (path := tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    (content,) = read(path)
    return content


def test_sources_and_textual_outputs_are_read_without_pictures(tmp_path):
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "\x1b[31mred\x1b[0m oak\r\n"]},
        {"output_type": "display_data", "data": {"image/png": PNG, "text/plain": ["<Figure size 640x480>"]}},
        {"output_type": "display_data", "data": {"text/html": "<b>elm</b>", "text/plain": "<IPython.HTML object>"}},
        {"output_type": "execute_result", "data": {"text/plain": "42", "application/json": {"x": float("nan")}}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'yew'", "traceback": ["frames"]},
    ]
    cells = [
        {"cell_type": "code", "source": "# a comment\nplot()", "outputs": outputs},
        {"cell_type": "markdown", "source": ["# Bäume\n", f"![a leaf](data:image/png;base64,{PNG})"]},
        {"cell_type": "markdown", "source": "ash \ud83c", "attachments": {"a.png": {"image/png": PNG}}},
    ]
    notebook = read_notebook(tmp_path, {"cells": cells})
    assert notebook.title == "Bäume"
    assert texts(notebook) == [
        *("# a comment", "plot()", "100%", "red oak", "elm", "42", "KeyError: 'yew'"),
        *("# Bäume", "![a leaf]()", "ash ?"),
    ]


def test_format_3_is_read(tmp_path):
    cell = {"cell_type": "code", "input": ["oak()"], "outputs": [{"png": PNG, "text": ["elm"]}]}
    assert texts(read_notebook(tmp_path, {"worksheets": [{"cells": [cell]}]})) == ["oak()", "elm"]


@pytest.mark.parametrize("notebook", [[], {"cells": 1}, {"cells": [{"cell_type": "code", "source": [1]}]}])
def test_other_json_is_refused(tmp_path, notebook):
    with pytest.raises(Unreadable, match="not a notebook"):
        read_notebook(tmp_path, notebook)
