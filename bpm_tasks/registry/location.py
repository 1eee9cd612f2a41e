"""Where a lab's registry is. Telling that takes no import of MLflow."""

import os
from urllib.parse import urlsplit

ALIAS = "augmented"
PRIVATE = "private"


def model_name(office: str) -> str:
    return f"bpm-{office}"


def external_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def registry_key() -> str:
    """Names the registry in the warehouse, without any password that its URI holds."""
    if uri := external_uri():
        parts = urlsplit(uri)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")
    return PRIVATE
