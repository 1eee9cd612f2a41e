"""Checks that an office's channels agree with each other, beside those in `sql/checks`."""
