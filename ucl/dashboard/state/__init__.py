"""One visitor's state, its link, and what the page being drawn works from."""
