"""A researcher's files, as she would write them in a folder of her own."""

FILES = {
    "weights.py": "SHRINK = 0.5\n",
    "mine.py": '''
import numpy as np
from sklearn.linear_model import Ridge
from ucl.stages import Region
from weights import SHRINK


def top_only(confidence, candidates):
    """Only the <b>best</b> candidate is positive."""
    return np.where(confidence == confidence.max(axis=1, keepdims=True), Region.POSITIVE, Region.NEGATIVE)


def distances(a, b):
    return np.linalg.norm(a[:, None] - b, axis=2)


class PLKNN:
    """Class means. It has no base class, shares a built-in method's name, and writes to its input."""

    def __init__(self, options={"shrink": SHRINK}):
        self.options = dict(options)

    def fit(self, X, y):
        X *= self.options["shrink"]
        self.means_ = y.T @ X / y.sum(axis=0)[:, None]

    def predict(self, X):
        return distances(X * self.options["shrink"], self.means_).argmin(axis=1)
''',
    "stages.py": """
from typing import Annotated

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from ucl.stages import Region

ward = AgglomerativeClustering()


def lead(confidence, candidates, X, margin: Annotated[float, 0, 0.5] = 0.2):
    assert len(X) == len(confidence)
    is_near = candidates & (confidence >= confidence.max(axis=1, keepdims=True) - margin)
    return np.where(is_near, np.where(is_near.sum(axis=1, keepdims=True) > 1, 2, 0), Region.NEGATIVE)


def by_frequency(X, candidates):
    return candidates * candidates.sum(axis=0)


def next_class(X, y, n_classes):
    return np.eye(n_classes)[y] + np.eye(n_classes)[(y + 1) % n_classes] * (np.arange(len(y)) % 2)[:, None]
""",
    "faulty.py": """
def crashing(confidence, candidates):
    return 1 / 0


class Needy:
    def __init__(self, size):
        self.size = size

    def fit(self, X, y):
        return self

    def predict(self, X):
        return [self.size] * len(X)


wild = Needy(99)
number = 3
""",
    "broken.py": "import numpy\nimport no_such_library\n",
}


def write_to(folder):
    for name, source in FILES.items():
        (folder / name).write_text(source, encoding="utf-8")
    return folder
