"""Settings, cross-validation, sweeps, ablation and significance. Results are tidy DataFrames. Internal."""
