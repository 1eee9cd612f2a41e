"""From the bytes of a user's file to its text."""

import charset_normalizer

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp932"]


def decode(content: bytes) -> str | None:
    """None if the bytes are no text."""
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    return None if match is None else str(match)
