"""Giving a file back to its owner as it was, with columns added."""
