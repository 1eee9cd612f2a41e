"""Why a file was refused."""

from typing import Literal

from bpm_tasks._util.errors import UserError

RefusalKind = Literal[
    "unreadable",
    "empty",
    "too_large",
    "native_file",
    "not_an_export",
    "no_useful_channel",
    "runtime_mode",
    "unknown_unit",
    "duplicate_channel",
    "damaged",
    "ambiguous_number",
    "ambiguous_date_order",
    "unknown_zone",
    "ambiguous_time",
    "seconds_lost",
]

EXPORT_AGAIN = "Export the logger's data again and use that file without editing it."


class ExportError(UserError):
    """A refusal. `kind` is its code; the message gives the cause and the next step."""

    def __init__(self, kind: RefusalKind, message: str) -> None:
        super().__init__(kind, message)  # both, so that it survives pickling
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


def damaged(cause: str) -> ExportError:
    """The refusal of a file that only a new export can mend."""
    return ExportError("damaged", f"The file is damaged: {cause}. {EXPORT_AGAIN}")
