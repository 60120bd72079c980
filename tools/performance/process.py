"""Fresh interpreters, for what a warm one would hide."""

import subprocess
import sys
from pathlib import Path


def python(*arguments: str | Path, executable: str | Path = sys.executable) -> str:
    """Run Python to its end and return what it printed."""
    done = subprocess.run([executable, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"A benchmark's process exited with {done.returncode}:\n{done.stderr}")
    return done.stdout
