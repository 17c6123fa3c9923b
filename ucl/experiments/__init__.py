"""Experiments on the same folds, with a table of fits as their result."""

import lazy_loader

# The public names are in __init__.pyi, and each loads on first use. The folders beneath are internal.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
