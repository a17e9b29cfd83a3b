"""How good a clustering is, computed on demand."""
