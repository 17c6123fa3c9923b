"""Write the UMAP layouts that ship with the built-in datasets. Run it after adding one; the others stay."""

import numpy as np

from ucl._parameters import PREPROCESSING
from ucl.datasets.catalog import CATALOG, load_dataset
from ucl.embedding.layout_store import SHIPPED
from ucl.embedding.layouts import layout_key
from ucl.embedding.umap_layout import umap_layout
from ucl.trials.preparation import preprocess, preprocessing_steps


def main() -> None:
    with np.load(SHIPPED) as archive:
        earlier = dict(archive)
    layouts = {}
    for data in (load_dataset(name) for name, entry in CATALOG.items() if entry.load):
        for choice in (choice for choice in PREPROCESSING.options if choice != "auto"):
            (X,) = preprocess(preprocessing_steps(choice, data), data.X)
            key = layout_key(data.X, choice)
            layouts[key] = earlier[key] if key in earlier else umap_layout(X).astype(np.float32)
    np.savez_compressed(SHIPPED, allow_pickle=False, **layouts)


if __name__ == "__main__":
    main()
