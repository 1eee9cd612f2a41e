"""A lab: its folder, its `lab.toml`, and the servers that it opens."""
