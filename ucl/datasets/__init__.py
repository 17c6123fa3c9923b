"""Built-in datasets, the file reader, and making partial labels from true ones."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that naming a Dataset does not load every reader.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
