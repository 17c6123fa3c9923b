"""The sections that pages lay out."""
