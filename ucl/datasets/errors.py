"""The error by which data is refused."""

from collections.abc import Mapping
from typing import Any


class DatasetError(ValueError):
    """Data that can't be used. It is a `ValueError`.

    Parameters
    ----------
    message : str
        The cause and the remedy.

    Attributes
    ----------
    roles : dict of str to str
        What had been inferred about the file's columns, so that a user can correct it.
    replies : dict of str to dict
        If the file can be read in several ways: for the title of each, the arguments of `read_dataset` that choose
        it. The likeliest comes first. It is empty for any other refusal.

    References
    ----------
    docs/data.md describes what is refused.

    Examples
    --------
    >>> from ucl.datasets import DatasetError, load_dataset
    >>> try:
    ...     load_dataset("glas")
    ... except DatasetError as error:
    ...     print(str(error).split(".")[0])
    No built-in dataset is called 'glas'
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.roles: Mapping[str, str] = {}
        self.replies: Mapping[str, dict[str, Any]] = {}
