"""Fingerprints, by which finished work is recognised."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A short hash of plain values that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]
