"""Results in, Plotly figure out. Figures are plain dicts, which are built a hundred times faster. Internal."""
