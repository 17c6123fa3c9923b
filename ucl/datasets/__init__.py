"""Built-in datasets, the file reader, and making partial labels from true ones."""

from ucl.datasets.catalog import load_dataset
from ucl.datasets.errors import DatasetError
from ucl.datasets.partial import make_long_tail, make_partial
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.record import Dataset

__all__ = ["Dataset", "DatasetError", "load_dataset", "make_long_tail", "make_partial", "read_dataset"]
