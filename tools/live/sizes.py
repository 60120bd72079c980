"""How large each row's work is."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools import crash
from tools.corpus import Corpus


@dataclass(frozen=True)
class Sizes:
    large: Corpus
    medium: Corpus
    tiny: Corpus
    prose: Corpus
    batches: int
    kills: int

    @classmethod
    def full(cls, work: Path) -> "Sizes":
        large, medium, tiny = (Corpus(work, f"zipf-{passages}") for passages in (3_000_000, 300_000, 3000))
        return cls(large, medium, tiny, Corpus(work), batches=1000, kills=crash.KILLS)

    @classmethod
    def trial(cls, work: Path) -> "Sizes":
        """Enough to see that the rows run."""
        large, medium, tiny = (Corpus(work, f"zipf-{passages}") for passages in (100_000, 10_000, 3000))
        return cls(large, medium, tiny, tiny, batches=30, kills=30)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """In the work folder, since the system's temporary one may be in memory."""
        self.prose.work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.prose.work) as folder:
            yield Path(folder)
