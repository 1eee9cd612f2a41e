"""What counts as a number in a user's file, with a decimal point or a decimal comma."""

import re

# Arrow runs these on whole columns, so they keep to the syntax that it shares with Python.
NUMBER_BY_DECIMAL_MARK = {
    mark: re.compile(
        r"['\s]*[-+]?"  # A spreadsheet may put an apostrophe first.
        rf"(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}\s][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)"
        r"(?:[eE][-+]?[0-9]{1,3})?\s*"
    )
    for mark, thousands in ((".", ",'\u2019"), (",", ".'\u2019"))
}


def decimal_marks(text: str) -> set[str]:
    """The decimal marks under which the text is a number: both for 1,234, and none for a word."""
    return {mark for mark, number in NUMBER_BY_DECIMAL_MARK.items() if number.fullmatch(text)}
