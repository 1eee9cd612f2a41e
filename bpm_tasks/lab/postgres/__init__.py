"""The private PostgreSQL cluster in a lab."""

import sys

from bpm_tasks._util.errors import UserError

# Every command that opens a lab comes this way, and would fail on importing `fcntl`.
if sys.platform == "win32":
    raise UserError(
        "A lab cannot run on Windows itself: use WSL 2, or Compose. `bpm read` works here."
    )
