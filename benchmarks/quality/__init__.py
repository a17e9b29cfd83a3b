"""How good the default's clusters are, beside those of its peers."""
