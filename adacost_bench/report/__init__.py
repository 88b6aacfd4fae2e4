"""Tables, figures, statistics and the page, from a `Run`."""
