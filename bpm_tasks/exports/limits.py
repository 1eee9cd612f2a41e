"""What HOBO loggers can do, and bounds on what is read, far above a full logger's export."""

from bpm_tasks.exports.errors import ExportError

SATURATES_LUX = 32_000  # A U12's range ends at 32,280.
# Two loggers' clocks may be two and a half minutes apart; the rest is margin. A table's sensors
# share a clock but may report late, so they are allowed the same.
CLOCK_SKEW_MS = 160_000

MAX_EXPORT_BYTES = 100 * 2**20
MAX_ROWS = 3_000_000
MAX_CELLS = 25_000_000
MAX_LINE_BYTES = 100_000
MAX_COLUMNS = 1_000
MAX_LUX = 2_000_000


def check_size(size: int, limit: int, unit: str) -> None:
    """Refuse a file that has more than `limit` of `unit`."""
    if size > limit:
        raise too_large(f"{limit:,} {unit}")


def too_large(limit: str) -> ExportError:
    return ExportError(
        "too_large",
        f"The file is too large: it has more than {limit}. "
        "Export each download to a file of its own, as CSV.",
    )
