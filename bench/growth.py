#!/usr/bin/env python3
"""Build sites of awkward shapes at two sizes, N and 10 N, and print how the cost grows.

    bench/growth.py [ROW ...] [--binary PATH] [--n N | --scale 0.5] [--runs 3]

A ratio near 10 is linear, and one near 100 quadratic. Time is processor time, the median of cold builds. Output is the
built site and the diagnostics. Both are given less what an empty site costs, which would hide the growth of a small
one. The sites stay in target/bench/growth/, for a profiler.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from growth_sites import SHAPES, Shape
from measure import WORK, Casebook, release_binary, remove, typical, write

FOLDER = WORK / "growth"
EMPTY = Shape("empty", lambda site, _: (site / "content").mkdir(), 0)
# A difference of processor time below this is noise, and a ratio to it would mean nothing.
SHORTEST_SECONDS = 0.002


@dataclass(frozen=True)
class Result:
    seconds: float
    output_bytes: int

    def less(self, other: "Result") -> "Result":
        return Result(max(self.seconds - other.seconds, 0), self.output_bytes - other.output_bytes)


def build(casebook: Casebook, shape: Shape, n: int, runs: int) -> Result:
    site = FOLDER / f"{shape.name}-{n}"
    remove(site)
    write(site / "site.toml", 'title = "Growth"\n[transcripts]\npublish = "all"\n')
    shape.write(site, n)
    builds = [casebook.cold_build(site, status=1 if shape.error else 0) for _ in range(runs)]

    # A site that provokes the wrong diagnostics does not measure what its row says.
    diagnostics = builds[-1].stderr
    codes = set(re.findall(r"^(?:warning|error)\[([a-z-]+)\]", diagnostics, re.MULTILINE))
    expected = {code for code in (shape.warning, shape.error) if code}
    if codes != expected:
        sys.exit(f"{site} gave the diagnostics {sorted(codes)}, and should give {sorted(expected)}")

    site_bytes = sum(path.stat().st_size for path in (site / "public").rglob("*") if path.is_file())
    return Result(typical([run.cost for run in builds]).processor_seconds, site_bytes + len(diagnostics.encode()))


def print_row(name: str, n: int, small: Result, large: Result) -> None:
    time_ratio = f"{large.seconds / small.seconds:.1f}" if small.seconds >= SHORTEST_SECONDS else "-"
    print(
        f"{name:20}{n:6}{small.seconds:10.3f}{large.seconds:10.3f}{time_ratio:>7}"
        f"{small.output_bytes / 1e6:11.3f}{large.output_bytes / 1e6:11.3f}"
        f"{large.output_bytes / small.output_bytes:7.1f}",
        flush=True,
    )


def main() -> None:
    rows = "\n".join(f"  {shape.name:20}{shape.write.__doc__}" for shape in SHAPES)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"rows:\n{rows}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the rows to run [default: all]")
    parser.add_argument("--binary", type=Path, help="measure this casebook, and build none")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--n", type=int, help="the smaller size, for every row")
    size.add_argument("--scale", type=float, default=1.0, help="multiply each row's own N by this")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    names = [shape.name for shape in SHAPES]
    for row in args.rows:
        if row not in names:
            parser.error(f"there is no row {row}; choose from {', '.join(names)}")

    casebook = Casebook((args.binary or release_binary()).resolve(), FOLDER / "home")
    empty = build(casebook, EMPTY, 0, args.runs)
    print(f"{'':20}{'N':>6}{'s at N':>10}{'at 10 N':>10}{'ratio':>7}{'MB at N':>11}{'at 10 N':>11}{'ratio':>7}")
    for shape in SHAPES:
        if args.rows and shape.name not in args.rows:
            continue
        n = max(args.n or round(shape.n * args.scale), 4)
        # A build that stops on an error writes no site.
        fixed = Result(empty.seconds, 0) if shape.error else empty
        small = build(casebook, shape, n, args.runs).less(fixed)
        large = build(casebook, shape, 10 * n, args.runs).less(fixed)
        print_row(shape.name, n, small, large)


if __name__ == "__main__":
    main()
