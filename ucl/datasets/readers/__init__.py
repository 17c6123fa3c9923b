"""One reader per file format, and the rules that turn their columns or variables into a dataset."""
