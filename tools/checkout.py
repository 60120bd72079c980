"""An object that lives in another process, under the diskbm25 of another checkout and the tools of this one."""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

HERE = Path(__file__).resolve().parents[1]
_START = (
    "import sys; sys.path[0] = sys.argv[1]; import diskbm25; "
    "sys.path[0] = sys.argv[2]; import tools.checkout; tools.checkout.serve(sys.argv[1], sys.argv[3])"
)


class Remote:
    """`kind` names the object's class, as in tools.released:Handle. The checkout's kernel must be compiled."""

    def __init__(self, checkout: Path, kind: str) -> None:
        command = [sys.executable, "-B", "-c", _START, str(checkout.resolve()), str(HERE), kind]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._checkout = checkout
        self._receive()

    def call(self, method: str, *arguments: object) -> Any:
        """Returns what the method returns, and raises what it raises."""
        assert self._process.stdin is not None
        pickle.dump((method, arguments), self._process.stdin)
        self._process.stdin.flush()
        return self._receive()

    def close(self) -> None:
        self._process.communicate()

    def _receive(self) -> Any:
        assert self._process.stdout is not None
        try:
            answer = pickle.load(self._process.stdout)
        except EOFError:
            sys.exit(f"The process for {self._checkout} ended with status {self._process.wait()}.")
        if isinstance(answer, Exception):
            raise answer
        return answer


def serve(checkout: str, kind: str) -> None:
    import diskbm25

    if Path(diskbm25.__file__).parents[1] != Path(checkout):
        sys.exit(f"{checkout} is not a checkout of diskbm25.")
    resident, answer = resolve_name(kind)(), None
    with suppress(EOFError):
        while True:
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = getattr(resident, method)(*arguments)
            except Exception as error:
                answer = error
