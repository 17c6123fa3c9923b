"""scikit-learn estimators. Import them from `ucl`."""
