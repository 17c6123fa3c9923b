import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize, scale

from tests.benchmarks import plain
from tests.stages.results import stages_of
from ucl import UCL
from ucl._numerics import spectral
from ucl._numerics.kmeans import Problem, cluster_means, kmeans
from ucl._numerics.spectral import dense_embedding, factor_affinity
from ucl.stages.prototypes import cluster_counts, find_prototypes
from ucl.stages.regions import Region

P, N, U = Region.POSITIVE, Region.NEGATIVE, Region.UNCERTAIN
CLOUD = np.random.default_rng(0).normal(size=(600, 5)) * [5, 4, 3, 1, 1]


@pytest.mark.parametrize(
    ("sizes", "rho", "expected"),
    [
        ([50, 90, 11, 0], 0.14, {P: 7, N: 7, U: 2}),
        ([0, 90, 0, 0], 0.2, {N: 50}),
        ([7, 0, 1, 0], 0.2, {P: 7, U: 1}),
        ([0, 0, 0, 101], 0.2, {Region.ALL: 21}),
    ],
)
def test_cluster_counts(sizes, rho, expected):
    """The three dropped rows get none."""
    assert cluster_counts([*sizes, 3], rho) == expected


def test_dense_embedding_is_the_plain_one():
    assert_allclose(
        np.abs(dense_embedding(CLOUD, 6, 8.0, exact=True)),
        np.abs(plain.spectral_embedding(CLOUD, 6, 8.0))[:, ::-1],
        atol=1e-8,
    )


@pytest.mark.parametrize("gram_rows", [5000, 400])
def test_the_shared_factor_spans_a_regions_embedding(gram_rows, monkeypatch):
    """In the second case the eigenvectors come from a sample, and are extended to the other rows."""
    rows, factor = np.flatnonzero(CLOUD[:, 0] < 3), factor_affinity(CLOUD, 10.0, 128, seed=0)
    monkeypatch.setattr(spectral, "_GRAM_ROWS", gram_rows)
    assert factor.is_faithful
    assert len(rows) > 400
    embedded = factor.embedding(rows, 4).points_at(slice(None))
    with_constant = np.column_stack([embedded[:, 1:], np.ones(len(rows))])
    assert subspace_angles(with_constant, dense_embedding(CLOUD[rows], 4, 10.0)).max() < 0.06


def test_the_factor_is_not_trusted_at_a_small_bandwidth():
    assert not factor_affinity(CLOUD, 0.5, 192, seed=0).is_faithful


@pytest.mark.parametrize(("exact", "slack"), [(True, 1.03), (False, 1.25)])
def test_kmeans_is_about_as_tight_as_scikit_learns(exact, slack):
    [labels] = kmeans([Problem.of(CLOUD, 12)], seed=0, exact=exact)
    assert ((CLOUD - cluster_means(CLOUD, labels)[labels]) ** 2).sum() < slack * KMeans(
        12, n_init=5, random_state=0
    ).fit(CLOUD).inertia_


def test_a_problems_labels_do_not_depend_on_the_others_in_its_batch():
    rng = np.random.default_rng(0)
    sizes = [(rng.integers(40, 600), rng.integers(2, 40)) for _ in range(40)]
    problems = [Problem.of(rng.normal(size=(n_points, count)), count) for n_points, count in sizes]
    for problem, labels in zip(problems, kmeans(problems, seed=3, exact=False), strict=True):
        assert (labels == kmeans([problem], seed=3, exact=False)[0]).all()
        assert len(set(labels)) == problem.n_clusters


def test_prototypes_are_their_members_means_and_features_their_distances(blobs):
    X, candidates, _ = blobs
    stages = stages_of(UCL(beta=0.5, tau_high=0.7, alpha=0.25), X, candidates)
    prototypes = stages.prototypes.by_class[0]
    assert U in prototypes.regions
    assert sorted(np.concatenate(prototypes.members)) == list(range(len(X)))
    assert_allclose(prototypes.centres, [X[rows].mean(axis=0) for rows in prototypes.members])
    expected = np.linalg.norm(X[:, None] - prototypes.centres, axis=2) * np.where(prototypes.regions == U, 0.25, 1)
    assert_allclose(stages.features.of_class(0, X), expected, atol=1e-6)


def test_counts_and_fallback_on_lost(lost, shared):
    reference, train = np.load(shared / "reference/lost-fold0.npz"), lost.folds != 0
    X, candidates = normalize(scale(lost.X))[train], lost.candidates[train]
    counts = list(map(len, stages_of(UCL(), X, candidates).prototypes.by_class))
    assert counts == np.unique(reference["prototype_class"], return_counts=True)[1].tolist()
    assert any("no affinity" in note for note in stages_of(UCL(sigma=0.02), X, candidates).notes)


def test_a_sample_stands_in_where_the_affinity_is_not_low_rank():
    rng, groups = np.random.default_rng(0), np.arange(600) % 4
    X = rng.normal(size=(600, 30)) + 12 * np.eye(30)[groups]
    found = find_prototypes(X, np.full((600, 2), Region.ALL), 3.0, n_prototypes=4)
    assert any("through a sample" in note for note in found.notes)
    assert sorted(len(set(groups[rows])) for rows in found.by_class[0].members) == [1] * 4


def test_a_failed_eigenproblem_falls_back_to_k_means(blobs, monkeypatch):
    monkeypatch.setattr(spectral, "_leading_eigenvectors", lambda *_: np.linalg.cholesky([[-1]]))
    assert any("can't be found" in note for note in UCL().fit(*blobs[:2]).notes_)
