"""A model's answers for some rows, measured against their labels."""
