"""How numbers, names, CSV files and figures look, wherever they are shown."""
