"""Every loop over rows: counting, assigning and pairwise blocks, on arrays alone."""
