"""Which settings matter when all of them vary together."""
