"""Explaining a difference between two models: by their settings, by classes and by rows."""
