#!/usr/bin/env python3
"""Measure casebook on the synthetic corpus, and print each figure beside the ratio that matters.

    bench/run.py [ROW ...] [--scale 1] [--scale 10] [--runs 5] [--binary PATH]

rows:
  cold       build with an empty cache and no output, its peak memory, and check
  hugo       Hugo's build of the same text, in turn with casebook's
  defaults   the cold build with default settings, which publish only cited messages
  unchanged  build with nothing changed
  edited     build with one case changed
  show       show NAME:N, warm
  search     search, warm
  output     bytes of output that one new case or one new short transcript changes
  serve      from saving a case until it is served, with and without a misquotation
  pagefind   Pagefind on Hugo's output. It takes a minute and 5 GB at scale 1, so it runs only when named.

It builds casebook for release, and keeps its corpus, tools and cache under target/bench/. Hugo is taken from PATH or
else from conda-forge, through micromamba; Pagefind from PATH or else from PyPI. It needs Linux or macOS. Each time is
the median of its runs, and memory the highest. Without the row `cold` or `hugo`, ratios are to a single cold build.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import changes
import make_corpus
import rivals
import serving
from measure import WORK, Casebook, Cost, release_binary, remove, run, typical

USUAL_ROWS = ["cold", "hugo", "defaults", "unchanged", "edited", "show", "search", "output", "serve"]
ROWS = [*USUAL_ROWS, "pagefind"]
# The cache trusts a file's time stamps only once the file is 2 seconds old.
SETTLE_SECONDS = 2.1
# These sort before the corpus's own files, which is the worst place for anything that is numbered in order.
ADDED_CASE = "content/cases/added.md"
ADDED_TRANSCRIPT = "content/transcripts/added.json"


def prepare_corpus(scale: str, seed: str) -> Path:
    """Generates the corpus, unless this version of the generator already has."""
    corpus = WORK / f"scale-{scale}-seed-{seed}"
    facts = corpus / "facts.json"
    if not facts.exists() or json.loads(facts.read_text()).get("generator") != make_corpus.fingerprint():
        remove(corpus)
        subprocess.run([sys.executable, make_corpus.__file__, corpus, "--scale", scale, "--seed", seed], check=True)
    # A run that was killed may have left these.
    for name in (ADDED_CASE, ADDED_TRANSCRIPT):
        (corpus / "casebook" / name).unlink(missing_ok=True)
    settle()
    return corpus


def settle() -> None:
    os.sync()
    time.sleep(SETTLE_SECONDS)


class Report:
    """Prints rows, and compares each time with that of the same row at the first scale."""

    def __init__(self) -> None:
        self.first_seconds: dict[str, float] = {}

    def heading(self, corpus: Path) -> None:
        print(f"\n{corpus.name}, {os.cpu_count()} cores\n{'':34}{'elapsed':>10}{'processor':>11}{'peak':>9}")

    def cost(self, name: str, cost: Cost, remark: str = "") -> None:
        figures = f"{cost.seconds:8.3f} s{cost.processor_seconds:9.3f} s{cost.megabytes:6.0f} MB"
        remarks = [remark] if remark else []
        if name in self.first_seconds:
            remarks.append(f"{cost.seconds / self.first_seconds[name]:.1f} times the first scale")
        self.first_seconds.setdefault(name, cost.seconds)
        self.row(name, f"{figures}   {'; '.join(remarks)}")

    def row(self, name: str, text: str) -> None:
        print(f"{name:34}{text}".rstrip(), flush=True)


class Benchmark:
    """The rows for one corpus. Each leaves the site's sources as it found them."""

    def __init__(self, casebook: Casebook, corpus: Path, runs: int, report: Report) -> None:
        self.casebook = casebook
        self.corpus = corpus
        self.runs = runs
        self.report = report
        self.site = corpus / "casebook"
        self.facts = json.loads((corpus / "facts.json").read_text())
        self.case = min((self.site / "content/cases").iterdir())
        longest, ordinary = list(self.facts["transcripts"].items())[:2]
        self.middle_messages = {
            "ordinary": f"{ordinary[0]}:{ordinary[1] // 2}",
            "longest": f"{longest[0]}:{longest[1] // 2}",
        }

    def run(self, rows: list[str]) -> None:
        self.report.heading(self.corpus)
        if "defaults" in rows:
            self.report.cost("build, cold, default settings", self.with_default_settings())
        cold = self.cold(rows)
        settle()
        if "cold" in rows:
            self.warm("check, warm", self.repeat("check"), cold)
        if "unchanged" in rows:
            self.warm("build, nothing changed", self.repeat("build"), cold)
        if "show" in rows:
            for kind, message in self.middle_messages.items():
                self.warm(f"show, {kind} transcript", self.repeat("show", message), cold)
        if "search" in rows:
            self.warm("search, a needle", self.needles(), cold)
            self.warm("search, two common words", self.repeat("search", "the error"), cold)
        if "edited" in rows:
            self.warm("build, one case changed", self.edited_builds(), cold)
        if "output" in rows:
            self.output()
        if "serve" in rows:
            self.serve()
        if "edited" in rows or "output" in rows:
            # search.mjs reads the output, which must be that of the corpus as generated.
            self.casebook.run(self.site, "build")

    def cold(self, rows: list[str]) -> Cost:
        """Always runs, since the other rows need its cache, its output and its time."""
        with_hugo = "hugo" in rows or "pagefind" in rows
        builds, hugo_builds = [], []
        for _ in range(self.runs if "cold" in rows or with_hugo else 1):
            builds.append(self.casebook.cold_build(self.site).cost)
            if with_hugo:
                hugo_builds.append(self.hugo_build())
        build = typical(builds)
        self.report.cost("build, cold", build)
        if with_hugo:
            hugo = typical(hugo_builds)
            elapsed, processor = hugo.seconds / build.seconds, hugo.processor_seconds / build.processor_seconds
            self.report.cost("Hugo", hugo, f"{elapsed:.1f} times a cold build ({processor:.1f} by processor)")
            if "pagefind" in rows:
                index = run([*rivals.pagefind(), "--site", "public"], self.corpus / "hugo").cost
                together = (hugo.seconds + index.seconds) / build.seconds
                self.report.cost("Pagefind, once", index, f"with Hugo, {together:.1f} times a cold build")
        return build

    def with_default_settings(self) -> Cost:
        settings = self.site / "site.toml"
        original = settings.read_text(encoding="utf-8")
        try:
            settings.write_text('title = "Corpus"\n', encoding="utf-8")
            return typical([self.casebook.cold_build(self.site).cost for _ in range(self.runs)])
        finally:
            settings.write_text(original, encoding="utf-8")

    def hugo_build(self) -> Cost:
        site = self.corpus / "hugo"
        remove(site / "public")
        remove(site / "resources")
        os.sync()
        return run([rivals.hugo(), "--quiet"], site, self.casebook.environment()).cost

    def warm(self, name: str, costs: list[Cost], cold: Cost) -> None:
        cost = typical(costs)
        elapsed, processor = cold.seconds / cost.seconds, cold.processor_seconds / cost.processor_seconds
        self.report.cost(name, cost, f"1/{elapsed:.1f} of a cold build (1/{processor:.1f} by processor)")

    def repeat(self, *arguments: str) -> list[Cost]:
        return [self.casebook.run(self.site, *arguments).cost for _ in range(self.runs)]

    def needles(self) -> list[Cost]:
        """Each run looks for another needle, from the last transcript backwards, and must find it."""
        costs = []
        for needle in self.facts["needles"][::-1][: self.runs]:
            search = self.casebook.run(self.site, "search", needle["word"])
            if f"{needle['transcript']}:{needle['number']}" not in search.stdout:
                sys.exit(f"casebook search did not find {needle['word']} in {self.site}")
            costs.append(search.cost)
        return costs

    def edited_builds(self) -> list[Cost]:
        original = self.case.read_text(encoding="utf-8")
        costs = []
        try:
            for edit in range(1, self.runs + 1):
                self.case.write_text(f"{original}\nEdit {edit} {serving.citation(edit)}.\n", encoding="utf-8")
                costs.append(self.casebook.run(self.site, "build").cost)
        finally:
            self.case.write_text(original, encoding="utf-8")
        return costs

    def output(self) -> None:
        additions = []
        for kind, message in self.middle_messages.items():
            text = f"# The queue stalls\n\nThe worker hangs after a restart [msg {message}].\n"
            additions.append((f"new case, {kind} transcript", ADDED_CASE, text))
        additions.append(("new short transcript", ADDED_TRANSCRIPT, (self.corpus / "short.json").read_text()))

        self.casebook.run(self.site, "build")
        before = changes.contents(self.site / "public")
        whole = sum(content.size for content in before.values())
        sources = sum(path.stat().st_size for path in (self.site / "content").rglob("*") if path.is_file())
        ratio = f"{whole / sources:.2f} times the sources"
        self.report.row("whole output", f"{whole / 1e6:7.1f} MB in {len(before):,} files, {ratio}")
        for name, path, text in additions:
            try:
                (self.site / path).write_text(text, encoding="utf-8")
                self.casebook.run(self.site, "build")
            finally:
                (self.site / path).unlink()
            sizes = changes.changed_sizes(before, changes.contents(self.site / "public"))
            # Programs read archive.json as one file, so any change rewrites all of it.
            aside = f"and archive.json, {sizes.pop(self.site / 'public/archive.json', 0) / 1e6:.1f} MB"
            self.report.row(name, f"{sum(sizes.values()) / 1e6:7.1f} MB in {len(sizes):,} files changed, {aside}")

    def serve(self) -> None:
        settle()
        with serving.server(self.casebook, self.site) as address:
            for claim in (serving.citation, serving.misquotation):
                times = serving.save_to_served(address, self.case, claim)
                figures = f"{statistics.median(times) * 1000:7.0f} ms, and at worst {max(times) * 1000:.0f} ms"
                self.report.row(f"save to served, a {claim.__name__}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the rows to run [default: all but pagefind]")
    parser.add_argument("--scale", action="append", help="give it twice to compare two scales [default: 1]")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--binary", type=Path, help="measure this casebook, and build none")
    parser.add_argument("--no-rivals", action="store_true", help="leave out Hugo and Pagefind")
    args = parser.parse_args()
    rows = args.rows or USUAL_ROWS
    for row in rows:
        if row not in ROWS:
            parser.error(f"there is no row {row}; choose from {', '.join(ROWS)}")
    if args.no_rivals:
        rows = [row for row in rows if row not in ("hugo", "pagefind")]

    casebook = Casebook((args.binary or release_binary()).resolve(), WORK / "home")
    report = Report()
    for scale in args.scale or ["1"]:
        Benchmark(casebook, prepare_corpus(scale, args.seed), args.runs, report).run(rows)


if __name__ == "__main__":
    main()
