"""A scorer for scikit-learn's searches, whose own "accuracy" can't take candidates."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucl.models.base import PartialLabelClassifier
from ucl.models.foreign import final_step, predict_columns
from ucl.models.targets import Form, form_of, is_labelled, match_target, read_target


def covering_scorer(estimator: Any, X: ArrayLike, y: Any) -> float:
    """Score a fitted estimator by the share of its predictions that are among their row's candidates.

    Pass it as ``scoring=`` to `GridSearchCV` or `cross_val_score`, where "accuracy" gives NaN on candidates. It needs
    no true labels. It flatters, since a false candidate counts as right; on ordinary labels it is accuracy.

    Parameters
    ----------
    estimator : estimator
        Any fitted classifier or pipeline.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Rows that it was not fitted on.
    y : array-like of shape (n_samples, n_classes) or (n_samples,)
        Their candidates, as a matrix or as sets of labels; or their true labels.

    Returns
    -------
    float
        The covering rate, from 0 to 1. Higher is better.

    References
    ----------
    Cour, Sapp and Taskar, "Learning from Partial Labels", JMLR 12, 2011, whose ambiguous loss is one minus this.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV, KFold
    >>> from ucl import UCL, covering_scorer
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> folds = KFold(3, shuffle=True, random_state=0)
    >>> search = GridSearchCV(UCL(), {"classifier__ridge": [0.05, 0.5]}, scoring=covering_scorer, cv=folds)
    >>> bool(search.fit(data.X, make_partial(data.y)).best_score_ > 0.9)
    True
    """
    classifier, predicted = final_step(estimator), estimator.predict(X)
    if isinstance(classifier, PartialLabelClassifier):
        candidates, labels = match_target(y, classifier._classes), classifier.classes_
    else:
        candidates, classes = read_target(y)
        labels = classes.labels
        if form_of(y) is Form.MATRIX:
            predicted = predict_columns(estimator, X, len(labels))
        elif np.ndim(predicted) == 2:
            predicted = predict_columns(estimator, X, np.shape(predicted)[1])
    hits = (candidates & (np.asarray(predicted)[:, None] == labels)).any(axis=1)
    return float(hits[is_labelled(y, labels)].mean())
