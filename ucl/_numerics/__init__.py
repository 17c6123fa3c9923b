"""Distances, neighbours, clustering and regression, with no knowledge of partial labels. Internal."""
