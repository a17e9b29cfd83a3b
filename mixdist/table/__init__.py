"""From the user's DataFrame to codes, numbers and weights under one frozen schema."""
