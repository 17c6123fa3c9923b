"""The panels around every page: what is loaded, notices, and the curves under the sliders."""
