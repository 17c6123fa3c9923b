"""The panels of studies: sweeps, ablations and comparisons, live or from a result file."""
