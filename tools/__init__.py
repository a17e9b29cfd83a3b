"""Scripts and helpers for developers. None of this is installed."""
