"""What to fit, the methods on offer, and one fit with its scores. Internal."""
