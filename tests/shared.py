"""Other people's measurements, which lie beside the checkout and are never committed."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="needs the third-party measurements in ../shared"
)
