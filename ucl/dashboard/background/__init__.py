"""Work that goes on between drawings of a page."""
