from .values import RowCollector

class Ordering(RowCollector):
    def __init__(
        self,
        k: int,
        sort: tuple[tuple[tuple[int, bytes], bool], ...],
        group_by: tuple[int, bytes] | None,
        left_out: int = -1,
    ) -> None: ...
    def places(self) -> list[tuple[bytes, bytes | None]]: ...
