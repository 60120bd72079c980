"""Completion, by pressing Tab in real shells."""

import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ..systems import needs_terminal

SHELLS = {
    "bash": (["--norc", "-i"], "source ./script"),
    "zsh": (["-f", "-i"], "autoload -Uz compinit; compinit -D -u; source ./script"),
}
COMPLETIONS = {"sea": "search", "search note": "notes.idx/", "eval x --qr": "--qrels", "index x docs.j": "docs.jsonl"}


@pytest.fixture
def prepare(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("notes.idx").mkdir()
    Path("notes.txt").touch()
    Path("docs.jsonl").touch()

    def for_shell(shell):
        if not shutil.which(shell):
            pytest.skip(f"{shell} is not installed")
        Path("script").write_text(cli("completion", shell).out)

    return for_shell


@pytest.mark.parametrize("shell", SHELLS)
@needs_terminal
def test_tab_completes_verbs_flags_and_paths(prepare, shell):
    prepare(shell)
    flags, setup = SHELLS[shell]
    # After Tab, go to the line's start and turn it into one that records its words.
    typed = "".join(f"diskbm25 {line}\t X\x01echo >>lines \n" for line in COMPLETIONS)
    keyboard, terminal = os.openpty()
    command = [shell, *flags]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, start_new_session=True) as running:
        os.close(terminal)
        try:
            os.write(keyboard, f"set -o emacs; {setup}\n{typed}echo fini''shed\n".encode())
            shown = b""
            while b"finished" not in shown:
                assert select.select([keyboard], [], [], 60)[0], shown
                shown += os.read(keyboard, 4096)
        finally:
            running.kill()
            os.close(keyboard)
    completed = [line.split()[-2].rstrip("/") for line in Path("lines").read_text().splitlines()]
    assert completed == [word.rstrip("/") for word in COMPLETIONS.values()]


def test_fish_offers_them(prepare):
    prepare("fish")
    script = "source ./script\n" + "".join(f"complete -C 'diskbm25 {line}'\n" for line in COMPLETIONS)
    offered = subprocess.run(["fish", "-c", script], capture_output=True, text=True).stdout
    assert [line.partition("\t")[0] for line in offered.splitlines()] == list(COMPLETIONS.values())
