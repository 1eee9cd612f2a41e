"""Keeping, registering, scoring, promoting and looking up an office's models."""
