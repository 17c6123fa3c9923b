"""Every public estimator, reader and command, at a usual size and at ten times that.

    python -m tests.benchmarks.everything [targets] [estimators] [readers] [commands]

Each case runs in a process of its own. Times are processor seconds, and memory is the process's peak.
"""

import gzip
import json
import multiprocessing
import sys
import tempfile
import time
import warnings
import zipfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy import io, sparse

import ucl
from tests.benchmarks.common import peak_gigabytes, synthetic
from ucl.cli import main
from ucl.datasets import DatasetError, read_dataset
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions

ESTIMATORS = (
    "UCL",
    "UCLPlus",
    "SURE",
    "Jury",
    "PLKNN",
    "PLSVM",
    "PLNet",
    "IPAL",
    "PLLE",
    "AGGD",
    "DELIN",
    "CENDA",
    "LIFT",
)
SHAPES = {"dense": (50, 10), "wide sparse": (20_000, 10), "many classes": (50, 200)}
MOST_SECONDS = 150


def word_counts(n_rows, n_words, n_classes):
    """Texts of a hundred words with Zipf's frequencies, of which a fifth belong to their class."""
    data, rng = synthetic(n_rows, 2, n_classes), np.random.default_rng(0)
    words = (n_words ** rng.random((n_rows, 100))).astype(int)
    words[:, :20] = (words[:, :20] + 997 * (1 + data.y[:, None])) % n_words
    counts = sparse.coo_array(
        (np.full(words.size, 0.1), (np.repeat(np.arange(n_rows, dtype=np.int32), 100), words.ravel().astype(np.int32))),
        (n_rows, n_words),
    )
    return counts.tocsr(), data.candidates


def fitting(name, n_rows, width, n_classes, is_sparse=False):
    """Prepare a fit and a prediction of a tenth of the rows. LIFT takes the candidates as its labels."""
    if is_sparse:
        X, y = word_counts(n_rows, width, n_classes)
    else:
        X, y = (data := synthetic(n_rows, width, n_classes)).X, data.candidates
    if name == "LIFT" and not is_sparse:
        X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    getattr(ucl, name)().fit(X[:60, :20], y[:60])  # so that no import is timed

    def work():
        model = getattr(ucl, name)().fit(X, y)
        (model.transform if hasattr(model, "transform") else model.predict)(X[: n_rows // 10])

    return work


def calling(function, *arguments, **options):
    return partial(function, *arguments, **options)


def uploading(path):
    return reading(path.read_bytes(), path.name, ReadOptions()).run_here


def run_command(*arguments):
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        main(list(map(str, arguments)), standalone_mode=False)


def _measure(pipe, prepare, arguments):
    warnings.simplefilter("ignore")
    work, outcome = prepare(*arguments), ""
    start = time.process_time()
    try:
        work()
    except (DatasetError, ValueError):
        outcome = "refused after "
    pipe.send((time.process_time() - start, peak_gigabytes(), outcome))


def measure(prepare, *arguments):
    """Return the seconds, the gigabytes and any refusal; or infinite seconds if it takes too long or dies."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ucl.cli", "ucl.datasets", "ucl.experiments", "ucl.review.tables"])
    ours, theirs = context.Pipe()
    (process := context.Process(target=_measure, args=(theirs, prepare, arguments))).start()
    theirs.close()
    result = np.inf, np.nan, ""
    with suppress(EOFError):
        result = ours.recv() if ours.poll(MOST_SECONDS) else result
    process.kill()
    return result


def shown(result):
    return f"{result[2]}{result[0]:.2f} s, {result[1]:.1f} GB"


def table_of(n_rows, width=20, n_classes=10):
    data = synthetic(n_rows, width, n_classes)
    sets = ["|".join(f"c{label}" for label in np.flatnonzero(row)) for row in data.candidates]
    return pd.DataFrame(data.X.round(4)).add_prefix("x").assign(candidates=sets), data


def targets(folder):
    def compare(title, ours, theirs):
        first, second = (min(measure(*case) for _ in range(3)) for case in (ours, theirs))
        print(f"{title}: {shown(first)}; {first[0] / second[0]:.1f} times {second[0]:.2f} s", flush=True)

    table_of(30_000)[0].to_json(path := folder / "rows.jsonl", orient="records", lines=True)
    compare(
        "JSON Lines, against pandas", (calling, read_dataset, path), (partial(calling, lines=True), pd.read_json, path)
    )
    line = json.dumps({"id": 1234567, "x": 0.1234, "y": 5.6789, "label": "owl"})
    for form, text in {"lines": f"{line}\n" * 3_000_000, "array": "[" + f"{line}," * 2_999_999 + f"{line}]"}.items():
        path.write_text(text)
        print(f"3,000,000 of JSON, {form}:", shown(measure(calling, read_dataset, path)))
        print("The same as an upload:", shown(measure(uploading, path)))
    path = folder / "classes.csv"
    path.write_text("x,label\n" + "".join(f"{row}.5,c{row}\n" for row in range(400_000)))
    print("400,000 classes:", shown(measure(calling, read_dataset, path)))
    path.write_text("x,candidates\n1.5,a|b\n2.5," + "|".join(f"c{at}" for at in range(2_000_000)) + "\n")
    print("A set of 2,000,000:", shown(measure(calling, read_dataset, path)))
    for n_rows in (3000, 10_000):
        compare(f"LIFT on {n_rows:,} rows, against UCL", *((fitting, name, n_rows, 50, 10) for name in ("LIFT", "UCL")))
    for name in ("DELIN", "CENDA"):
        compare(
            f"{name} on 300 × 40,000, against 300 × 300", *((fitting, name, 300, width, 10) for width in (40_000, 300))
        )
    for name in ("IPAL", "PLLE", "AGGD", "PLNet", "LIFT"):
        compare(
            f"{name} on sparse rows, against dense",
            (fitting, name, 2000, 20_000, 10, True),
            (fitting, name, 2000, 50, 10),
        )
    compare("PLSVM on 500 classes, against SURE", *((fitting, name, 5000, 50, 500) for name in ("PLSVM", "SURE")))
    print("AGGD on 20,000 rows:", shown(measure(fitting, "AGGD", 20_000, 50, 10)))


def estimators(_):
    for name in ESTIMATORS:
        cases = [(n_rows, *shape, "sparse" in kind) for kind, shape in SHAPES.items() for n_rows in (1000, 10_000)]
        print(f"| {name} |", " | ".join(f"{measure(fitting, name, *case)[0]:.1f}" for case in cases), "|", flush=True)


def write_pictures(data, path):
    for row, label in enumerate(data.y[: len(data.y) // 10]):
        (path / str(label)).mkdir(parents=True, exist_ok=True)
        Image.effect_noise((256, 256), 30).save(path / str(label) / f"{row}.jpg")


def write_zip(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", table.to_csv(index=False))


def write_arff(table, data, path):
    header = (
        "".join(f"@attribute {name} numeric\n" for name in table.columns[:-1])
        + "@attribute class {0,1,2,3,4,5,6,7,8,9}\n"
    )
    path.write_text(f"@relation r\n{header}@data\n" + table.assign(candidates=data.y).to_csv(index=False, header=False))


def readers(folder):
    for n_rows in (10_000, 100_000):
        table, data = table_of(n_rows)
        votes = pd.DataFrame({"item": np.arange(n_rows) // 5, "worker": np.arange(n_rows) % 53, "label": data.y})
        tasks = [
            {
                "id": item,
                "data": {"x": item / 7},
                "annotations": [
                    {"completed_by": who, "result": [{"value": {"choices": [str(label)]}}]}
                    for who, label in enumerate(said)
                ],
            }
            for item, said in enumerate(data.y.reshape(-1, 5))
        ]
        arrays = {"X": data.X, "candidates": data.candidates}
        forms = {
            "csv": (partial(table.to_csv, index=False), pd.read_csv),
            "wide.csv": (partial(table_of(n_rows // 100, 2000)[0].to_csv, index=False), pd.read_csv),
            "classes.csv": (partial(table_of(n_rows, 20, 500)[0].to_csv, index=False), pd.read_csv),
            "votes.csv": (partial(votes.to_csv, index=False), pd.read_csv),
            "csv.gz": (
                lambda path, table=table: path.write_bytes(gzip.compress(table.to_csv(index=False).encode(), 1)),
                pd.read_csv,
            ),
            "zip": (partial(write_zip, table), pd.read_csv),
            "jsonl": (partial(table.to_json, orient="records", lines=True), partial(pd.read_json, lines=True)),
            "json": (partial(table.to_json, orient="records"), pd.read_json),
            "label-studio.json": (lambda path, tasks=tasks: path.write_text(json.dumps(tasks)), pd.read_json),
            "parquet": (table.to_parquet, pd.read_parquet),
            "xlsx": (partial(table.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
            "arff": (partial(write_arff, table, data), partial(pd.read_csv, comment="@", header=None)),
            "npz": (partial(np.savez, **arrays), None),
            "mat": (partial(io.savemat, mdict=arrays), None),
            "pictures": (partial(write_pictures, data), None),
        }
        for form, (write, peer) in forms.items():
            write(path := folder / f"{n_rows}.{form}")
            beside = f"; pandas {measure(calling, peer, path)[0]:.2f} s" if peer else ""
            print(f"{n_rows:,} rows, {form}: {shown(measure(calling, read_dataset, path))}{beside}", flush=True)


def commands(folder):
    for n_rows in (1000, 10_000):
        table_of(n_rows)[0].to_csv(path := folder / "rows.csv", index=False)
        results, few = folder / f"results-{n_rows}.jsonl", ("--folds", 3, "--jobs", 1)
        for arguments in (
            ("inspect", path),
            ("disambiguate", path, "-o", folder / "labels.csv"),
            ("disambiguate", path, "--own-table", "-o", folder / "own.csv"),
            ("disambiguate", path, "--predict", path, "-o", folder / "new.csv"),
            ("evaluate", path, *few, "-o", results),
            ("sweep", path, "--vary", "alpha=0,0.5,1", *few, "-o", results),
            ("report", results, "-o", folder / f"report-{n_rows}"),
        ):
            title = " ".join(
                part for part in arguments if isinstance(part, str) and part not in ("-o", "--folds", "--jobs")
            )
            print(f"{n_rows:,} rows, ucl {title}: {shown(measure(calling, run_command, *arguments))}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (targets, estimators, readers, commands)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
