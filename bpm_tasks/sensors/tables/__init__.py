"""Reading the tables of building systems, home automation and public data sets."""
