"""The work behind `train`, `predict` and `evaluate`: a model and a user's files."""
