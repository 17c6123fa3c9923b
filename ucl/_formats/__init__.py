"""Tables and diagrams as text, CSV, LaTeX and SVG, in which users' text stays text. Internal."""
