"""Write the shipped `fashion` dataset from Debian's dataset-fashion-mnist: python -m docs.scripts.make_fashion

It then writes the shipped UMAP layouts, which are tied to the exact features.
"""

import gzip
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from docs.scripts import make_layouts
from ucl.datasets.catalog import ARCHIVE

SOURCE = Path("/usr/share/datasets/fashion-mnist")
N_IMAGES, N_COMPONENTS = 3000, 50


def read_idx(name: str, header_bytes: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress((SOURCE / name).read_bytes()), np.uint8, offset=header_bytes)


def main() -> None:
    images = read_idx("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    labels = read_idx("t10k-labels-idx1-ubyte.gz", 8)
    pixels = np.sqrt(images.reshape(len(images), -1) / 255)
    # The components come from the images that are not shipped, so that no row that is ever tested has shaped them.
    components = PCA(N_COMPONENTS, svd_solver="full").fit(pixels[N_IMAGES:])
    features = normalize(components.transform(pixels[:N_IMAGES])).astype(np.float16)
    np.savez_compressed(ARCHIVE, images=images[:N_IMAGES], labels=labels[:N_IMAGES], features=features)
    make_layouts.main()


if __name__ == "__main__":
    main()
