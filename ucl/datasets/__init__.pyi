from .catalog import load_dataset as load_dataset
from .errors import DatasetError as DatasetError
from .partial import make_long_tail as make_long_tail
from .partial import make_partial as make_partial
from .readers.dispatch import read_dataset as read_dataset
from .record import Dataset as Dataset
