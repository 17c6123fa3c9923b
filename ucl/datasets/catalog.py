"""The built-in datasets. To add one, add a line to `CATALOG`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ucl._parameters import (
    FALSE_CANDIDATES,
    OVERLAP,
)
from ucl.datasets.downloads import Remote, data_directory
from ucl.datasets.downloads import download as download_file
from ucl.datasets.errors import DatasetError
from ucl.datasets.fashion import TRAIN_ROWS, load_fashion, read_fashion_votes
from ucl.datasets.generators import N_ROWS, SHAPES, make_patches, make_shape
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.readers.folds import read_folds
from ucl.datasets.record import Dataset


@dataclass(frozen=True)
class Entry:
    title: str
    about: str
    """What a row is, and whom the data is credited to."""
    load: Callable[[], Dataset] | None = None
    generate: Callable[[float, int, int], Dataset] | None = None
    remotes: tuple[Remote, ...] = ()
    is_multi_label: bool = False
    read: Callable[[Path], Dataset] = read_dataset
    """Reads the first of `remotes`."""
    usual_r: int = FALSE_CANDIDATES.default
    """The false candidates that it gets unless told otherwise."""
    train_size: int = 0
    """The training rows that the dashboard starts with, where there is a large test set beside them."""

    @property
    def missing(self) -> list[Remote]:
        return [remote for remote in self.remotes if not remote.path.exists()]


def _shipped(name: str) -> Dataset:
    return replace(read_dataset(Path(__file__).parent / "tables" / f"{name}.csv"), notes=())


def _from_scikit_learn(name: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    class_names, feature_names = tuple(map(str, bunch.target_names)), tuple(bunch.feature_names)
    return Dataset(
        name=name,
        X=bunch.data,
        y=bunch.target,
        class_names=class_names,
        feature_names=feature_names,
        images=bunch.get("images"),
    )


def _github(file_name: str, location: str, checksum: str) -> Remote:
    return Remote(file_name, f"https://raw.githubusercontent.com/{location}", checksum)


_UCL = "meteoseeker/UCL/40c4d9f5e6c949dbd6bbc7db8faba9399299c885/Datasets"
_REJECT = "mathefuchs/pll-with-a-reject-option/0cdfee554ecd2ce63483a87ee92ea7807fcff323/data/realworld-datasets"
_PLCP = "SJTU-DeepVisionLab/PLCP/17bdffcaad1ce636e18c0dc4e66b75275565d5f4/dataset"
_MULAN = "tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions"
_ZHANG = "Distributed by Min-Ling Zhang for academic use."

_FASHION = (
    "Photos of clothes from Fashion-MNIST, as 50 principal components. Xiao, Rasul and Vollgraf 2017; MIT licence."
)

CATALOG: dict[str, Entry] = {
    "fashion": Entry("Fashion", _FASHION, load_fashion, usual_r=4, train_size=TRAIN_ROWS),
    "fashion-votes": Entry(
        "Fashion, people's votes",
        f"{_FASHION} The candidates are the classes that got at least 5% of an image's votes in Fashion-MNIST-H: "
        "Ishida, Yamane, Charoenphakdee, Niu and Sugiyama 2023, and the people who labelled for them; GPL-3.0.",
        remotes=(
            _github(
                "fashion-votes.csv",
                "takashiishida/irreducible/4bc347d387c103c355d2ebff0b3983e73f4a9bc2/data/fmh_counts.csv",
                "bec7efff5d6f901a6224758d71caadb436dbd8de1284b0be7089d193be94ddbc",
            ),
        ),
        read=read_fashion_votes,
        train_size=TRAIN_ROWS,
    ),
    "glass": Entry(
        "Glass",
        "Fragments of glass, by refractive index and oxide content. B. German; UCI Machine Learning Repository.",
        partial(_shipped, "glass"),
    ),
    "zoo": Entry(
        "Zoo", "Animals, by 16 traits. Richard Forsyth; UCI Machine Learning Repository.", partial(_shipped, "zoo")
    ),
    "yeast": Entry(
        "Yeast",
        "Proteins, by their site in the cell. Kenta Nakai and Paul Horton; UCI Machine Learning Repository.",
        partial(_shipped, "yeast"),
    ),
    "iris": Entry(
        "Iris", "Three species of iris. R. A. Fisher; via scikit-learn.", partial(_from_scikit_learn, "iris")
    ),
    "wine": Entry(
        "Wine", "Wines of three cultivars. M. Forina et al.; via scikit-learn.", partial(_from_scikit_learn, "wine")
    ),
    "digits": Entry(
        "Digits",
        "Handwritten digits of 8×8 pixels. E. Alpaydin and C. Kaynak; via scikit-learn.",
        partial(_from_scikit_learn, "digits"),
    ),
    **{
        name: Entry(
            f"{name.title()} (2-D)",
            "Generated points, drawn as they are.",
            generate=partial(make_shape, name),
            train_size=TRAIN_ROWS,
        )
        for name in SHAPES
    },
    "lost": Entry(
        "Lost",
        f"Faces from a TV series; the screenplay gives the candidates. Cour, Sapp and Taskar 2011. {_ZHANG}",
        remotes=(
            _github(
                "lost.mat", f"{_UCL}/lost/lost.mat", "42a8cc43e05578087e7b8ca194647829ec535dc4d0a86cf47f357c5eb3146e4f"
            ),
        ),
    ),
    "msrcv2": Entry(
        "MSRCv2",
        f"Image segments; the objects in the image are the candidates. Liu and Dietterich 2012. {_ZHANG}",
        remotes=(
            _github(
                "msrcv2.mat",
                f"{_REJECT}/msrc-v2.mat",
                "948e4d443a5450308f05aa689bc82d9bcc7af699a113a6a81c40ef337a20c393",
            ),
        ),
    ),
    "birdsong": Entry(
        "BirdSong",
        f"Syllables; the species heard in the recording are the candidates. Briggs, Fern and Raich 2012. {_ZHANG}",
        remotes=(
            _github(
                "birdsong.mat",
                f"{_REJECT}/bird-song.mat",
                "2170d46765a151ac80623d9a1242e0299802236e5574442bdb596bef90f50743",
            ),
        ),
    ),
    "mirflickr": Entry(
        "Mirflickr",
        f"Web images; their tags are the candidates. Huiskes and Lew 2008. {_ZHANG}",
        remotes=(_github("mirflickr.mat", f"{_PLCP}/Mirflickr.mat", "4e35e2ac7d16120722a2f2ec6e7baa99138ddbd0"),),
    ),
    "soccer": Entry(
        "Soccer Player",
        f"Faces in photos; the names in the caption are the candidates. Zeng et al. 2013. {_ZHANG}",
        remotes=(_github("soccer.mat", f"{_PLCP}/Soccer_Player.mat", "3372e7350e06eba374c715e07fbd18e2555e00ec"),),
    ),
    "patches": Entry(
        "Patches (2-D)", "Generated points; each label covers two patches.", generate=make_patches, is_multi_label=True
    ),
    "emotions": Entry(
        "Emotions",
        "Music clips, each with the emotions that it evokes. Trohidis et al. 2008; via Mulan.",
        remotes=(
            _github(
                "emotions.arff",
                f"{_MULAN}/emotions.arff",
                "6f2f790047073d1293ac0872c0d55f2dc98b6177802fc96c6b66b309dfee1e4b",
            ),
            _github(
                "emotions.xml",
                f"{_MULAN}/emotions.xml",
                "dbce8e6ccbbb2fcbfd9e9edbb230d7ed12692c6e13f59fdbc0161fa9b6cf2dc0",
            ),
        ),
        is_multi_label=True,
    ),
}


def load_dataset(
    name: str,
    *,
    overlap: float = OVERLAP.default,
    random_state: int = 0,
    download: bool = True,
    n_samples: int = N_ROWS,
) -> Dataset:
    """Load a built-in dataset.

    Parameters
    ----------
    name : str
        Such as "glass", "spirals" or "lost". An unknown name gets the whole list.
    overlap : float, default=0.3
        From 0 to 1: how far the classes of a generated dataset run into each other.
    random_state : int, default=0
        Draws a generated dataset.
    download : bool, default=True
        Whether a real-world set that is missing may be fetched, into `UCL_DATA_DIR` or else the user's cache.
    n_samples : int, default=360
        How many rows a generated dataset gets.

    Returns
    -------
    Dataset
        Its `candidates` are None unless the data brings real ones; `make_partial` makes them.

    Raises
    ------
    DatasetError
        If the name is unknown, or the data can't be fetched.

    References
    ----------
    docs/data.md lists the datasets, with their credits.

    Examples
    --------
    >>> from ucl.datasets import load_dataset
    >>> load_dataset("glass")
    Dataset('glass': 214 rows, 9 features, 6 classes)
    """
    if not isinstance(name, str):
        raise DatasetError(
            f"load_dataset takes a built-in name; got {type(name).__name__}. Use read_dataset for your own."
        )
    name = name.lower()
    if name not in CATALOG:
        raise DatasetError(f"No built-in dataset is called {name!r}. Choose from {', '.join(CATALOG)}, or read a file.")
    entry = CATALOG[name]
    if entry.generate:
        if not 0 <= overlap <= 1:
            raise DatasetError(f"overlap must be from 0 to 1; got {overlap}.")
        if n_samples < 2:
            raise DatasetError(f"n_samples must be at least 2; got {n_samples}.")
        return entry.generate(overlap, random_state, n_samples)
    return replace(entry.load() if entry.load else _load_remote(name, entry, download), name=name)


def _load_remote(name: str, entry: Entry, download: bool) -> Dataset:
    for remote in entry.missing:
        if not download:
            raise DatasetError(f"{entry.title} is not on this machine. {remote.manual_steps}")
        download_file(remote)
    main = entry.remotes[0]
    data = entry.read(main.path)
    if not main.matches(main.path.read_bytes()):
        data = replace(data, notes=(*data.notes, f"{main.file_name} differs from the published file; results may too."))
    folds_file = data_directory() / f"{name}-folds.csv"
    if folds_file.exists():
        folds = read_folds(folds_file, len(data.X))
        data = replace(data, folds=folds, notes=(*data.notes, f"The folds come from {folds_file.name}."))
    return data


def own_files() -> list[Path]:
    """Those that the built-in datasets are read from, shipped or downloaded."""
    downloads = [remote.path for entry in CATALOG.values() for remote in entry.remotes]
    return [*downloads, *data_directory().glob("*-folds.csv"), *(Path(__file__).parent / "tables").iterdir()]
