"""Whether a file is there."""

import errno
from pathlib import Path


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, this raises where it cannot tell, as without permission to look."""
    try:
        path.stat()
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return False
    return True
