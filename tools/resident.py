"""A process that stays, and answers each request, a line of JSON, with another."""

import json
import subprocess
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class Resident:
    def __init__(self, command: Sequence[str | Path]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.pid = self._process.pid
        self.close = weakref.finalize(self, self._process.communicate)  # The end of its input ends the process.

    def ask(self, method: str, *arguments: object) -> Any:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        print(json.dumps([method, *arguments], default=str), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError(f"A benchmark's process exited with {self._process.wait()} during {method}")
        return json.loads(answer)
