"""Measure how good the default's clusters and choices are, and print the figures."""

import argparse

from benchmarks.quality.parts import PARTS

parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
chosen = parser.parse_args().parts
if unknown := set(chosen) - set(PARTS):
    parser.error(f"no such part: {', '.join(sorted(unknown))}. Choose from {', '.join(PARTS)}")

for name in chosen or PARTS:
    PARTS[name]()
