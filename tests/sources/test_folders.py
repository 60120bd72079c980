import os
import random
import shutil
import subprocess

import pytest

from diskbm25 import Index, InvalidArgument, merge
from diskbm25.sources import BadInput, folders_to_watch, load, read, skipped_files, sync_folder
from diskbm25.sources.readers import pages

from ..systems import WINDOWS, needs_links, not_on_windows


@pytest.fixture
def notes(tmp_path):
    files = {"a.txt": b"oak", "sub/b.md": b"# Elms\n\nelm", "sub/c.png": b"\x89PNG\0", ".git/d": b"yew"}
    files |= {"a.txt~": b"old oak", "#a.txt#": b"new oak"}
    for name, content in files.items():
        (tmp_path / "notes" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "notes" / name).write_bytes(content)
    return tmp_path / "notes"


@pytest.fixture
def index(notes):
    with Index.create(notes / "index", fields=["title", "text"]) as index:
        yield index


@pytest.fixture
def opened(monkeypatch):
    names, read_page = [], pages.read_page

    def noting(path, *arguments):
        names.append(os.path.basename(path))
        return read_page(path, *arguments)

    monkeypatch.setattr(pages, "read_page", noting)
    return names


def test_only_what_changed_is_read(notes, index, opened):
    if not WINDOWS:
        (notes / "link").symlink_to(notes / "index" / "lock.mdb")
        os.mkfifo(notes / "pipe")
    first = sync_folder(index, notes)
    assert (first.added, first.files_binary, opened) == (2, 1, ["a.txt", "b.md", "c.png"])
    with index.writer():  # with nothing to do, it needs no lock
        again = sync_folder(index, notes, timeout=0)
    assert (again.files_unchanged, again.files_binary, index.commit, len(opened)) == (2, 1, 1, 3)

    before = (notes / "a.txt").stat()
    (notes / "a.txt").write_text("ash")
    os.utime(notes / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree(notes / "sub")
    assert sync_folder(index, notes).deleted == 1
    assert opened[3:] == ["a.txt"]
    assert [document["text"] for document in index.documents()] == ["ash"]


def test_given_paths_alone_are_looked_at(notes, index):
    sync_folder(index, notes)
    (notes / "a.txt").unlink()
    (notes / "sub").rename(notes / "moved")
    strays = notes / "index" / "data.mdb", notes / ".git" / "d", notes.parent / "outside"
    assert sync_folder(index, notes, [notes / "sub", notes / "moved", notes / "moved" / "b.md", *strays]).added == 1
    assert list(index) == ["notes/a.txt", "notes/moved/b.md"]


def test_options_are_remembered_and_passages_follow_their_file(notes, index):
    (notes / "a.txt").write_text("oak oak\n\nash ash\n\nfir fir")
    sync_folder(index, notes, passages=2, exclude=["sub"])
    assert list(index) == ["notes/a.txt#1", "notes/a.txt#2", "notes/a.txt#3"]
    (notes / "a.txt").write_text("oak")
    sync_folder(index, notes)
    assert list(index) == ["notes/a.txt#1"]
    sync_folder(index, notes, [], passages=0, exclude=[])
    assert list(index) == ["notes/a.txt", "notes/sub/b.md"]


def test_a_bad_file_or_a_missing_folder_loses_nothing(notes, tmp_path):
    with Index.create(tmp_path / "index") as index:
        load(index, read(notes, encoding="utf-8"), commit_every=1)
        (notes / "a.txt").write_bytes(b"oak\ncaf\xe9")
        with pytest.raises(BadInput, match=r"notes/a\.txt, line 2: .*--encoding"):
            sync_folder(index, notes)
        assert [sync_folder(index, notes, on_error=print).skipped for _ in range(2)] == [1, 1]
        shutil.copytree(notes, twin := tmp_path / "other" / "notes")
        with pytest.raises(BadInput, match="would clash"):
            sync_folder(index, twin)
        shutil.rmtree(notes)
        with pytest.raises(BadInput, match="No such file"):
            sync_folder(index, notes)
        assert [document["text"] for document in index.documents()] == ["oak", "# Elms\n\nelm"]
        assert sync_folder(index, twin, encoding="cp1252").replaced == 2  # so it has moved


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"include": "*.MD"}, ["sub/b.md"]),
        ({"include": "sub/"}, ["sub/b.md"]),
        ({"include": "**/*.txt"}, ["a.txt"]),
        ({"exclude": "sub/*.md"}, ["a.txt"]),
        ({"include": ["*.md", "*.txt"], "exclude": "a.*"}, ["sub/b.md"]),
    ],
)
def test_globs(notes, options, names):
    assert [document["id"] for document in read(notes, **options)] == [f"notes/{name}" for name in names]


@pytest.mark.parametrize("path", ["docs/c.md", "a/docs/c.md", "docs/b/c.md", "a/b/docs/a/b/c.md"])
def test_each_double_star_may_match_nothing(tmp_path, path):
    write(tmp_path, {path: "oak", "adocs/c.md": "elm", "docs/ac.md": "elm"})
    assert [page["text"] for page in read(tmp_path, include="**/docs/**/c.md")] == ["oak"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_ignore_files_are_suggested_remembered_and_followed(notes, index):
    write(
        notes,
        {".gitignore": "\ufeff*.md\r\nbuild/\r\n\\\r\n", "sub/.gitignore": "!b.md", "e.md": "", "build/f.txt": ""},
    )
    assert sync_folder(index, notes).ignore_file == "notes/.gitignore"
    assert sync_folder(index, notes, gitignore=True).deleted == 2
    assert (sync_folder(index, notes).ignore_file, list(index)) == (None, ["notes/a.txt", "notes/sub/b.md"])
    assert folders_to_watch(index, notes) == [str(notes), str(notes / "sub")]
    (notes / "sub" / ".gitignore").unlink()
    assert sync_folder(index, notes, [notes / "sub" / ".gitignore"]).deleted == 1
    again = sync_folder(index, notes, gitignore=False)
    assert (again.added, again.ignore_file) == (3, None)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_ignore_files_mean_what_they_do_to_git(tmp_path):
    choose = random.Random(0)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    write(tmp_path, {folder + name: "oak" for folder in folders for name in ("x.log", "y.txt")})
    patterns = "* */ *.log a a/ /a b/ /b/ a/b a/* a/** **/b a/**/x.log /y.txt b/*.txt **/a/ a/**/ [ab] ** / #a"
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for _ in range(60):
        lines = {
            f"{at}.gitignore": [choose.choice(["", "!"]) + each for each in choose.sample(patterns.split(), 2)]
            for at in folders[:3]
        }
        write(tmp_path, {name: "\n".join(each) for name, each in lines.items()})
        listed = subprocess.check_output(
            ["git", "ls-files", "-o", "--exclude-per-directory=.gitignore"], cwd=tmp_path, text=True
        )
        kept = {f"{tmp_path.name}/{name}" for name in listed.split() if not name.endswith(".gitignore")}
        assert {page["id"] for page in read(tmp_path, gitignore=True)} == kept, lines


@needs_links
def test_links_are_named_and_not_followed(notes, index):
    sync_folder(index, notes, include=["*.md", "*.txt"])
    (notes / "linked").symlink_to("sub")
    (notes / "other.png").symlink_to("sub/c.png")
    (notes / "a.txt").unlink()
    (notes / "a.txt").symlink_to("sub/b.md")
    assert [sync_folder(index, notes).files_skipped for _ in range(2)] == [2, 2]
    assert {path: "link" in reason for path, reason in skipped_files(index)} == {
        "notes/a.txt": True,
        "notes/linked": True,
    }
    assert list(index) == ["notes/sub/b.md"]
    (notes / "linked").unlink()
    sync_folder(index, notes)
    assert [each.path for each in skipped_files(index)] == ["notes/a.txt"]


def test_an_unreadable_sub_folder_is_named_and_keeps_its_documents(notes, index, monkeypatch):
    def refusing(path, listdir=os.listdir):  # Permissions would not stop root.
        if os.path.basename(path) == "sub":
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    sync_folder(index, notes)
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refusing)
        with pytest.raises(BadInput, match="cannot read notes/sub: Permission denied"):
            sync_folder(index, notes)
        told = []
        for _ in range(2):
            sync_folder(index, notes, on_skip=told.append)
        assert told == 2 * list(skipped_files(index)) == 2 * [("notes/sub", "it cannot be read: Permission denied")]
        assert (index.commit, len(index)) == (2, 2)
    assert (sync_folder(index, notes).files_removed, list(skipped_files(index)), len(index)) == (0, [], 2)


@pytest.mark.parametrize("name", ["Notes", "moved/notes", "moved/papers"])
def test_a_renamed_folder_leaves_no_ghosts_and_keeps_its_options(notes, tmp_path, name):
    with Index.create(tmp_path / "index") as index:
        sync_folder(index, notes, passages=50)
        os.renames(notes, moved := tmp_path / name)
        (moved / "a.txt").write_text("edited since")
        sync_folder(index, moved)
        assert sorted(index) == [f"{moved.name}/a.txt#1", f"{moved.name}/sub/b.md#1"]
        assert all(moved.name + "/" in key or str(moved.resolve()) in key for key, _ in index.records())


def test_another_folder_never_removes_the_documents_of_one_that_is_away(notes, tmp_path):
    with Index.create(tmp_path / "index") as index:
        sync_folder(index, notes)
        shutil.rmtree(notes)
        with pytest.raises(BadInput, match=r"would clash.*--restart"):
            sync_folder(index, namesake := write(tmp_path / "other" / "notes", {"a.txt": "yew", "z.txt": "fir"}))
        sync_folder(index, write(tmp_path / "papers", {"a.txt": "oak", "sub/b.md": "# Elms\n\nelm"}))
        assert list(index) == ["notes/a.txt", "notes/sub/b.md", "papers/a.txt", "papers/sub/b.md"]
        load(index, read(namesake), restart=True)
        assert sorted(index) == ["notes/a.txt", "notes/z.txt", "papers/a.txt", "papers/sub/b.md"]


def test_a_file_that_the_release_took_for_binary_is_tried_once_more(notes, index, opened):
    sync_folder(index, notes)
    with index.writer() as writer:
        for name, state in list(index.records("diskbm25.file:")):
            writer.set_record(name, {key: state[key] for key in ("stamp", "passages", "whole")})
    for _ in range(2):
        sync_folder(index, notes)
    assert opened[3:] == ["c.png"]


@not_on_windows("has no such names")
def test_a_name_that_is_not_utf_8_stops_nothing(notes, index):
    write(notes, {os.fsdecode(b"caf\xe9/caf\xe9.txt"): "fir"})
    assert [sync_folder(index, notes, on_skip=print).added for _ in range(2)] == [3, 0]


@pytest.mark.parametrize("source", ["const users = [];\n", "[1, 2].map(print)\n", "{\n  let a\n}\n"])
def test_a_file_of_code_is_not_json_and_the_error_says_what_to_give(tmp_path, source):
    write(tmp_path, {"users.js": source})
    with pytest.raises(BadInput, match=r"users\.js, line \d.*--format text"):
        list(read(tmp_path / "users.js"))
    assert [page["text"] for page in read(tmp_path / "users.js", format="text")] == [source]


def test_passages_know_their_line(tmp_path):
    (file := tmp_path / "a.md").write_bytes(b"# Oaks\r\n\r\nb c\r\n\r\n\r\n## D\r\n\r\ne\r\nf g h i j k l\r\n")
    passages = list(read(file, passages=5))
    assert [(each["line"], each["text"]) for each in passages] == [
        (1, "# Oaks\n\nb c"),
        (6, "## D\n\ne"),
        (9, "f g h i j"),
        (9, "k l"),
    ]
    assert {(each["path"], each["title"]) for each in passages} == {(file.as_posix(), "Oaks")}


def test_html_is_what_a_reader_sees(tmp_path):
    (file := tmp_path / "a.html").write_text(
        "<title>Oak &amp; elm</title><style>p {}</style>\n<script>\nyew()</script><!-- fir -->\n"
        "<p>An <b>o</b>ak\n  tree<p>caf&eacute;<td>a<td>b"
    )
    [page] = read(file)
    assert (page["title"], page["text"]) == ("Oak & elm", "An oak\ntree\n\ncafé\n\na\n\nb")
    assert [each["line"] for each in read(file, passages=3)] == [4, 5]


@pytest.mark.parametrize("section", ["<![foo]>", "<![if !IE]>", "<![ ]>", "<![CDATA[x]]>"])
def test_a_marked_section_is_a_comment(tmp_path, section):
    (file := tmp_path / "a.html").write_text(f"<p>oak {section} elm")
    assert [page["text"] for page in read(file)] == ["oak elm"]


@pytest.mark.parametrize("piece", ["<y ", "<y a='", "<y a=", "</y", "<!--", "<![", "<?", "<script>", "<title></t"])
def test_markup_that_is_left_open_is_scanned_once(tmp_path, piece):
    """At this size, scanning again from each "<" would take hours."""
    (file := tmp_path / "a.html").write_text("<p>oak</p>" + piece * 200_000)
    assert [page["text"] for page in read(file)] == ["oak"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<a title='a > b' href=x'y>oak</a>", "oak"),
        ("1 < 2 <3 & <> oak<", "1 < 2 <3 & <> oak<"),
        ("<!-->o<!--->a<!-- > --!>k</>", "oak"),
        ("<script>if (a<b) '</p><!--'</SCRIPT >oak", "oak"),
        ("<script src='a.js'/>oak", "oak"),
        ("&#" + "0" * 5000 + "111;ak &#" + "9" * 5000 + ";", "oak \ufffd"),
        ("&#156;uf&#x97;&lpar;&Scaron;&amp;lt;&oak;&rpar;", "œuf—(Š&lt;&oak;)"),
    ],
    ids=lambda value: value[:20],
)
def test_html_is_split_as_browsers_split_it(tmp_path, source, text):
    (file := tmp_path / "a.html").write_text(source)
    assert [page["text"] for page in read(file)] == [text]


@pytest.mark.parametrize(("name", "start"), [("a.md", "# {}\n\n"), ("a.html", "<title>{}</title>")])
def test_passages_do_not_each_repeat_a_huge_title(tmp_path, name, start):
    (file := tmp_path / name).write_text(start.format("x" * 100_000) + "oak " * 100)
    assert {passage["title"] for passage in read(file, passages=10)} == {"x" * 1000}


def test_a_folder_that_is_mostly_records_is_text_once_it_has_been_read_so(notes, index):
    for number in range(4):
        (notes / f"{number}.csv").write_text("id,text\n")
    with pytest.raises(BadInput, match="choose with --include"):
        load(index, read(notes))
    assert load(index, read(notes, include="*.md")).added == load(index, read(notes)).files_unchanged == 1


def test_a_restart_brings_back_a_deleted_document(notes, index):
    load(index, read(notes))
    index.delete("notes/a.txt")
    assert [load(index, read(notes), restart=restart).added for restart in (False, True)] == [0, 2]


def test_folders_of_one_name_clash_in_a_read_and_after_a_merge(notes, tmp_path):
    folders = notes, shutil.copytree(notes, tmp_path / "other" / "notes")
    with pytest.raises(InvalidArgument, match="two folders are named"):
        read(*folders)
    for name, folder in zip("ab", folders, strict=True):
        with Index.create(tmp_path / name) as index:
            sync_folder(index, folder)
    merge([tmp_path / "a", tmp_path / "b"], tmp_path / "both")
    for folder in folders:
        with Index.open(tmp_path / "both") as index, pytest.raises(BadInput, match="would clash"):
            sync_folder(index, folder)


def test_an_index_is_never_an_input(notes, index):
    for path in notes / "index", notes / "index" / "lock.mdb":
        with pytest.raises(BadInput, match="is an index"):
            read(path)
