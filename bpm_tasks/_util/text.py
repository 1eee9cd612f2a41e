"""From the bytes of a user's file to its text."""

import logging
import re
from json import detect_encoding

from bs4.dammit import UnicodeDammit

logging.getLogger("bs4.dammit").disabled = True  # It would warn of what our caller explains.
# Two Japanese letters in a row. In Windows-1252 they would begin with signs such as † and ‰.
_JAPANESE = re.compile(rb"(?:[\x81-\x9f][\x40-\xfc]){2}")


def decode(content: bytes) -> str | None:
    """As Unicode, else as Windows-1252 or Shift-JIS. None if the bytes are none of them.

    The first that fits counts, because a few typed words are too little to guess from.
    """
    if not content:
        return ""
    legacy = ["cp932", "cp1252"] if _JAPANESE.search(content, 0, 100_000) else ["cp1252", "cp932"]
    read = UnicodeDammit(content, user_encodings=[detect_encoding(content), *legacy])
    is_ours = str(read.original_encoding).startswith(("utf", *legacy))
    return read.unicode_markup if is_ours and not read.contains_replacement_characters else None
