"""What is known of the table reader without importing it, which an idle ingestion never does."""

TABLE_READER_VERSION = 1
"""Raised whenever some file would be read differently, so that stored files are read again."""

MAX_TABLE_BYTES = 8 * 2**30
MAX_TABLE_ROWS = 200_000_000  # Of Parquet, which packs so many into far fewer bytes.
