"""Read the user's DataFrame into codes, numbers and weights, under one frozen schema."""
