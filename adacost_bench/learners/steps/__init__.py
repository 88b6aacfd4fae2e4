"""Step functions of binned columns: the learners that `additive` and `cwb` share."""
