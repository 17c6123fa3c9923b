"""The one queue, and the worker processes, that all fits and layouts go through."""
