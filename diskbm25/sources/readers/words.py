"""Lists of words, such as stop words."""

import re

from ...textfiles.streams import BadInput, display_name, marked_encoding, open_stream

_FILE_BYTES = 16 << 20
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
    with open_stream(path, lambda size: None) as stream:
        content = stream.read(_FILE_BYTES + 1)
    if len(content) > _FILE_BYTES:
        raise BadInput(f"{display_name(path)} has over {_FILE_BYTES:,} bytes; give a list of words, one a line")
    try:
        return _WORD.findall(_COMMENT.sub("", content.decode(marked_encoding(content) or "utf-8-sig")))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{display_name(path)}, line {line}: this is not UTF-8; save the file as UTF-8") from None
