"""From the bytes of a user's file to its text."""

import logging
from json import detect_encoding

from bs4.dammit import UnicodeDammit

logging.getLogger("bs4.dammit").disabled = True  # It would warn of what our caller explains.


def decode(content: bytes) -> str | None:
    """As Unicode, else Windows-1252, else Shift-JIS. None if the bytes are none of them.

    The first that fits counts, because a few typed words are too little to guess from.
    """
    if not content:
        return ""
    read = UnicodeDammit(content, user_encodings=[detect_encoding(content), "cp1252", "cp932"])
    is_ours = str(read.original_encoding).startswith(("utf", "cp1252", "cp932"))
    return read.unicode_markup if is_ours and not read.contains_replacement_characters else None
