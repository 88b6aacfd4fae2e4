"""One model from a table to its flags. `fitting` makes one, and `model` uses it."""
