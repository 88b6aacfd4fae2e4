"""What only the reproduction of the paper and the lecture needs."""
