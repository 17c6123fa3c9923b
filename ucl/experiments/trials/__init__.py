"""One dataset under one set of settings, and what is measured on it."""
