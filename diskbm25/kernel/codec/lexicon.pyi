from ..base.streams import Sink

class LexiconWriter:
    count: int
    def __init__(
        self, data: Sink, index: Sink, block: int, has_positions: bool = False, text_group: int = ...
    ) -> None: ...
