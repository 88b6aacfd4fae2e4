"""scikit-learn estimators. They know nothing of files, configs or commands."""
