"""The exports of labelling tools. Each adapter knows its tool by its field names, and says what each column is."""
