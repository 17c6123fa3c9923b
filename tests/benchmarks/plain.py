"""UCL written straight from its description, sharing no code with the product: the yardstick and the tests' oracle."""

import math

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances


def mean_distance(distances):
    return distances.sum() / (len(distances) * (len(distances) - 1)) or 1.0


def propagate(X, Y, k=10, sigma=1.0, beta=0.95):
    distances = euclidean_distances(X)
    bandwidth = sigma * mean_distance(distances)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1)[:, :k]
    squared = np.take_along_axis(distances, nearest, axis=1) ** 2
    weights = np.exp(-(squared - squared[:, :1]) / (2 * bandwidth**2))
    W = np.zeros_like(distances)
    np.put_along_axis(W, nearest, weights / weights.sum(axis=1, keepdims=True), axis=1)
    F = P = Y / Y.sum(axis=1, keepdims=True)
    for _ in range(100):
        previous, F = F, (beta * (W @ F) + (1 - beta) * P) * Y
        F /= F.sum(axis=1, keepdims=True)
        if np.linalg.norm(F - previous, 2) < 1e-4:
            break
    return F, bandwidth


def spectral_embedding(points, count, bandwidth):
    affinity = np.exp(-euclidean_distances(points, squared=True) / (2 * bandwidth**2))
    np.fill_diagonal(affinity, 0)
    scale = affinity.sum(axis=1) ** -0.5
    last = len(points) - 1
    vectors = scale[:, None] * eigh(scale[:, None] * affinity * scale, subset_by_index=(last - count + 1, last))[1]
    return vectors / np.linalg.norm(vectors, axis=0)


def cluster(points, count, bandwidth, seed):
    if count >= len(points):
        return points
    if count == 1:
        return points.mean(axis=0, keepdims=True)
    labels = KMeans(count, n_init=5, random_state=seed).fit_predict(spectral_embedding(points, count, bandwidth))
    return np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])


def class_prototypes(X, confidence, bandwidth, seed, tau_high=0.6, tau_low=0.2, alpha=0.5, rho=0.2):
    positive, negative = X[confidence > tau_high], X[confidence < tau_low]
    uncertain = X[(confidence >= tau_low) & (confidence <= tau_high)]
    m = math.ceil(round(rho * min(len(positive), len(negative)), 9)) or 50
    c = math.ceil(round(rho * len(uncertain), 9))
    parts = [
        cluster(points, count, bandwidth, seed) for points, count in ((positive, m), (negative, m), (uncertain, c))
    ]
    return np.vstack(parts), np.repeat([1, 1, alpha], [len(part) for part in parts])


def project(values, Y):
    ranked = -np.sort(-np.where(Y, values, -1e9), axis=1)
    thresholds = (ranked.cumsum(axis=1) - 1) / np.arange(1, Y.shape[1] + 1)
    threshold = thresholds[np.arange(len(Y)), (ranked > thresholds).sum(axis=1) - 1]
    return np.maximum(values - threshold[:, None], 0) * Y


def sure_scores(train_features, Y, test_features, guidance=0.3, ridge=0.05):
    models = []
    for train, test in zip(train_features, test_features, strict=True):
        distances = euclidean_distances(train)
        width = 2 * mean_distance(distances) ** 2
        factor = cho_factor(np.exp(-(distances**2) / width) + ridge * np.eye(len(Y)))
        test_kernel = np.exp(-euclidean_distances(test, train, squared=True) / width)
        models.append((factor, cho_solve(factor, np.ones(len(Y))), test_kernel))
    T = Y.astype(float)
    for _ in range(50):
        outputs, scores = [], []
        for target, (factor, u, test_kernel) in zip(T.T, models, strict=True):
            bias = u @ target / u.sum()
            coefficients = cho_solve(factor, target - bias, check_finite=False)
            outputs.append(target - ridge * coefficients)
            scores.append(test_kernel @ coefficients + bias)
        Q = np.column_stack(outputs)
        Q[np.arange(len(Q)), np.where(Y, Q, -np.inf).argmax(axis=1)] += guidance / 2
        T = project(Q, Y)
    return np.column_stack(scores)


def fit_predict(X, Y, X_new, seed=0):
    F, bandwidth = propagate(X, Y)
    prototypes = [class_prototypes(X, column, bandwidth, seed) for column in F.T]
    train, test = (
        [euclidean_distances(rows, centres) * weights for centres, weights in prototypes] for rows in (X, X_new)
    )
    return sure_scores(train, Y, test).argmax(axis=1)
