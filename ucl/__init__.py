"""Partial-label learning with UCL's label-specific features, and the methods that it is compared with."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ucl.models.aggd import AGGD
    from ucl.models.cenda import CENDA
    from ucl.models.delin import DELIN
    from ucl.models.ipal import IPAL
    from ucl.models.lift import LIFT
    from ucl.models.plknn import PLKNN
    from ucl.models.plle import PLLE
    from ucl.models.plsvm import PLSVM
    from ucl.models.sure import SURE
    from ucl.models.ucl import UCL
    from ucl.models.uclplus import UCLPlus

__all__ = ["AGGD", "CENDA", "DELIN", "IPAL", "LIFT", "PLKNN", "PLLE", "PLSVM", "SURE", "UCL", "UCLPlus"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes over a second to import, which the command line and the UMAP worker need not pay.
    if name in __all__:
        return getattr(import_module(f"ucl.models.{name.lower()}"), name)
    raise AttributeError(f"module 'ucl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
