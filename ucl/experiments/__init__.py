"""Studies: what to fit, the runner that fits it, and the analyses that turn its results into a finding."""

import lazy_loader

# The public names are in __init__.pyi, and each loads on first use. The modules beneath are internal.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
