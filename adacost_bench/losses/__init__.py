"""A model's actions on some rows, measured against their labels."""
