"""The public functions, for a notebook or a script."""
