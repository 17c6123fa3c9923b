"""Text, controls, charts and progress bars: the parts that views are made of."""
