"""What a run shows, as numbers. The tables, figures and page put them into words."""
