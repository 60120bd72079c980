"""Lists of words, such as stop words."""

import re

from ...textfiles.streams import read_small_text

_COMMENT = re.compile(r"[#|][^\r\n]*")  # Lucene's lists start a comment with #, and Snowball's with |.
_WORD = re.compile(r'[^\s,;"]+')


def read_words(path: str) -> list[str]:
    """Read a list of words, such as stop words.

    Args:
        path: A text file with line breaks, spaces, commas or semicolons between its words. # and | start comments.

    Returns:
        The words, in the file's order.

    Raises:
        BadInput: The file cannot be read, is neither UTF-8 nor marked as UTF-16 or UTF-32, or has over 16 MiB.
    """
    return _WORD.findall(_COMMENT.sub("", read_small_text(path, "give a list of words, one a line")))
