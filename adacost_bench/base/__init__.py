"""What every other part needs: errors, array types, atomic files and compiled kernels."""
