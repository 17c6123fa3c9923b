"""Finished fits: their table, their file, and the statistics on them."""
