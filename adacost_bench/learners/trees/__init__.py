"""Gradient boosting and a randomised forest, both grown from histograms of binned columns."""
