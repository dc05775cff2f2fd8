#!/usr/bin/env python3
"""Measure how often `casebook search` puts the right write-up in its top three, with no filter.

    queries.py SITE QUERIES [--binary PATH] [--misses]

QUERIES has a header row and two columns, set apart by a tab: a query, and the file that it means,
as a path below the site's `content/cases/`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from measure import WORK, Casebook, release_binary


def place(casebook: Casebook, site: Path, query: str, file: str) -> int | None:
    """Where the file is among the first ten results, counting from 1."""
    command = [str(casebook.binary), "search", "--json", "--limit", "10", "--", query]
    run = subprocess.run(command, cwd=site, env=casebook.environment(), capture_output=True, text=True)
    if not run.stdout:
        sys.exit(f"{run.stderr[-2000:]}\ncasebook search exited with {run.returncode}")
    files = [result["file"] for result in json.loads(run.stdout)]
    wanted = f"content/cases/{file}"
    return files.index(wanted) + 1 if wanted in files else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--binary", type=Path, help="by default, a release build is made")
    parser.add_argument("--misses", action="store_true", help="print each query that misses the top three")
    args = parser.parse_args()

    casebook = Casebook(args.binary.resolve() if args.binary else release_binary(), WORK / "home")
    places = []
    for row in args.queries.read_text(encoding="utf-8").splitlines()[1:]:
        query, file = row.split("\t")
        places.append(place(casebook, args.site, query, file))
        if args.misses and places[-1] not in (1, 2, 3):
            print(f"MISS {query!r}: {file} is at {places[-1]}")
    for top in (1, 3, 10):
        count = sum(found is not None and found <= top for found in places)
        print(f"in the top {top}: {count} of {len(places)} ({count / len(places):.0%})")


if __name__ == "__main__":
    main()
