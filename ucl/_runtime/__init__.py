"""What surrounds a fit without changing its result: cache, progress, cancellation and threads. Internal."""
