"""Readers of the formats in which papers and tables arrive."""
