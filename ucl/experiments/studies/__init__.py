"""Many trials: which to run, and running them."""
