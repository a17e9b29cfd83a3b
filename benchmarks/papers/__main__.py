"""Rerun the experiments of the UDM and Mic2Mac papers, and print our figures beside theirs."""

import argparse
import time

from benchmarks.papers.parts import PARTS

parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument("--starts", type=int, default=200, help="starts in each mean (default: 200)")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(sorted(unknown))}. Choose from {', '.join(PARTS)}")
if arguments.starts < 1:
    parser.error("--starts must be at least 1")

print(
    f"Ours / published, from {arguments.starts} starts. A * marks means that differ by more than\n"
    "0.01 and by more than both standard deviations. A count in brackets ignores our deviation."
)
began = time.perf_counter()
for name in arguments.parts or PARTS:
    PARTS[name](arguments.starts)
print(f"\nFinished in {time.perf_counter() - began:.0f} s.")
