"""From the files in the sources, through the archive, to readings."""
