"""The panels of a data owner: her dataset, the review of its labels, and what she takes away."""
