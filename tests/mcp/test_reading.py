"""A hit names its place in a file, and `get` reads on from there."""

import pytest

from diskbm25.sources import sync_folder

LINES = [f"Line {n} has {'a zebra' if n == 400 else 'nothing but some everyday words'} on it." for n in range(1, 601)]
TEXT = "\n".join(LINES)


@pytest.fixture
def folder(serving, tmp_path):
    def serve(name, text, **options):
        (tmp_path / "notes").mkdir()
        (tmp_path / "notes" / name).write_text(text)
        assistant = serving([], fields=["title", "text"])
        sync_folder(assistant.index, tmp_path / "notes", **options)
        return assistant

    return serve


def read_on(assistant, **arguments):
    while arguments:
        yield (part := assistant("get", **arguments))
        arguments = part.get("next")


@pytest.mark.parametrize("passages", [0, 200])
def test_a_hit_has_the_line_of_its_match_and_get_starts_there(folder, passages):
    assistant = folder("long.txt", TEXT, passages=passages)
    [hit] = assistant("search", query="zebra")["hits"]
    assert (hit["path"], hit["line"], "a zebra" in hit["snippet"]) == ("notes/long.txt", 400, True)
    for id in hit["id"], hit["path"]:
        for line in 1, 399, 400, 600:
            part = assistant("get", id=id, line=line)
            assert (part["line"], part["text"].split("\n")[0]) == (line, LINES[line - 1])
    assert assistant("get", id=hit["id"], line=9999)["text"] == LINES[-1]


def test_a_long_documents_parts_are_whole_lines_that_join_up(folder):
    assistant = folder("long.txt", TEXT)
    parts = list(read_on(assistant, id="notes/long.txt"))
    assert (len(parts), "".join(part["text"] for part in parts)) == (4, TEXT)
    assert all(part["text"].startswith(f"Line {part['line']} ") for part in parts)
    [hit] = assistant("search", query="zebra")["hits"]
    assert "a zebra" in assistant("get", id=hit["id"], field=hit["field"], start=hit["start"], length=300)["text"]


def test_reading_goes_on_through_a_files_passages(folder):
    parts = list(read_on(folder("long.txt", TEXT, passages=1000), id="notes/long.txt"))
    assert "\n".join(part["text"] for part in parts) == TEXT
    assert [part.get("previous") for part in parts] == [None, *({"id": part["id"]} for part in parts[:-1])]


def test_a_line_of_html_is_the_files_line(folder):
    assistant = folder("page.html", "<html>\n<body>\n\n<p>First</p>\n\n\n\n<p>A zebra</p>\n</body></html>", passages=50)
    [hit] = assistant("search", query="zebra")["hits"]
    assert (hit["line"], assistant("get", id=hit["id"], line=8)["text"].strip()) == (8, "A zebra")
    assert "line_map" not in hit["values"]


@pytest.mark.parametrize("passages", [0, 50])
def test_a_mailbox_is_read_a_message_at_a_time(folder, passages):
    mail = "".join(f"From a@example.org Tue Mar  5 10:00:00 2024\nSubject: {n}\n\nOak {n}.\n\n" for n in range(3))
    assistant = folder("in.mbox", mail, passages=passages)
    parts = list(read_on(assistant, id="notes/in.mbox"))
    assert [(part["line"], part["values"]["message"]) for part in parts] == [(1, 1), (6, 2), (11, 3)]
    assert [part.get("previous") for part in parts] == [None, *({"id": part["id"]} for part in parts[:-1])]
    for id in "notes/in.mbox", "notes/in.mbox#3":
        assert [assistant("get", id=id, line=part["line"])["id"] for part in parts] == [part["id"] for part in parts]


def test_bytes_are_not_offered_as_a_filter(serving):
    assistant = serving([{"id": "a", "text": "oak", "line": 1, "line_map": b""}], filters={"*": "any"})
    assert "such as line." in assistant.tools()["search"].description


def test_any_stored_key_can_be_read_whole(serving):
    assistant = serving([{"id": 7, "text": "oak", "log": "x" * 20_000, "meta": {"sizes": [1, 2]}}], fields=["text"])
    assert assistant("get", id=7)["values"] == {"log": "x" * 200 + "…", "meta": {"sizes": [1, 2]}}
    assert "".join(part["text"] for part in read_on(assistant, id=7, field="log")) == "x" * 20_000
    assert assistant("get", id=7, field="meta.sizes")["text"] == "[1,2]"


def test_a_page_is_found_among_its_files_documents(serving):
    pages = [1, 2, 2, 5]  # The second page has two passages, and the next two have no text.
    documents = [{"id": f"a.pdf#{n}", "path": "a.pdf", "page": p, "text": f"oak{n}"} for n, p in enumerate(pages, 1)]
    assistant = serving(documents, fields=["text"])
    assert assistant("search", query="oak3")["hits"][0]["page"] == 2
    assert [assistant("get", id="a.pdf#3", page=page)["text"] for page in (1, 2, 5)] == ["oak1", "oak2", "oak4"]
    assert all("try page 5" in assistant.error("get", id="a.pdf", page=page) for page in (3, 9))
