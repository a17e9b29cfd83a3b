"""Rerun the UDM and Mic2Mac papers' experiments. Run `python -m benchmarks.papers --help`."""
