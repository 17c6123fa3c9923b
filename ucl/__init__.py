"""Partial-label learning with UCL's label-specific features, and the methods that it is compared with."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that `ucl --help` need not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `from ucl import *` must neither load Plotly nor replace a `plot` that the user has.
__all__.remove("plot")
