"""Plumbing that knows nothing of lighting: errors, times, digests, text and progress."""
