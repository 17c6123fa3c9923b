"""A data owner's question: which label is each row's? Unlike an experiment, this learns from every label she gives."""
