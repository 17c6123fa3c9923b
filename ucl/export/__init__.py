"""The tables that results are reported in, and the Python script. Internal."""
