"""Tables, LaTeX and the Python script, in which users' text stays text. Internal."""
