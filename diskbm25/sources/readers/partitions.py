"""The columns that Hive, Spark and Arrow keep in the names of folders, such as year=2020."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

Partition = Mapping[str, str | int | None]

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_INTEGER = re.compile(r"-?[0-9]{1,10}")


def find_partitions(paths: Sequence[str]) -> list[Partition]:
    """Finds the values for each file, given its path inside the data set.

    As in Arrow, a column holds integers if all of its values are integers of 32 bits, and otherwise text.
    """
    spelt = [_named_values(path) for path in paths]
    columns = dict.fromkeys(key for values in spelt for key in values)
    given = [{key: value for key, value in values.items() if value != _NO_VALUE} for values in spelt]
    texts = {key for values in given for key, value in values.items() if not _is_integer(value)}
    return [
        {key: int(values[key]) if key in values and key not in texts else values.get(key) for key in columns}
        for values in given
    ]


def _named_values(path: str) -> dict[str, str]:
    pairs = (folder.partition("=") for folder in path.split("/")[:-1])
    return {unquote(key): unquote(value) for key, equals, value in pairs if key and equals}


def _is_integer(value: str) -> bool:
    return bool(_INTEGER.fullmatch(value)) and -(2**31) <= int(value) < 2**31
