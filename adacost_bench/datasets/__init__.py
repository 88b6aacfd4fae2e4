"""The built-in data sets and the user's own file, each loaded as a `Dataset`."""
