from .query import Query

class Searcher:
    def run(self, queries: list[Query], window_size: int) -> None: ...
