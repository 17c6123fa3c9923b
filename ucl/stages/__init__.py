"""UCL's five steps, as functions that you can call yourself, and the partition strategies.

In order: `neighbour_graph`, `propagate`, `partition`, `find_prototypes` and `label_specific_features`.
"""

import lazy_loader

# The public names are in __init__.pyi, and each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
