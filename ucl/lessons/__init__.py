"""Lessons and failure scenarios: their files, and the numbers in their texts. Internal."""
