from collections.abc import Callable

from ..base.streams import Sink
from ..codec.lexicon import LexiconWriter

class Encoder:
    terms: LexiconWriter
    numbers: LexiconWriter
    length_shift: int
    def __init__(
        self,
        sink: Callable[[str], Sink],
        block: int,
        a: float,
        b: float,
        longest: int,
        average_length: float,
        fields: int = 0,
        text_group: int = ...,
    ) -> None: ...
