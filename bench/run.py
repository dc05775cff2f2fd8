#!/usr/bin/env python3
"""Build one corpus with casebook and with Hugo in turn, and print the ratios.

    bench/run.py [--scale 1] [--seed 1] [--runs 5] [--no-pagefind] [--no-rivals]

It builds casebook for release, and keeps its corpus and tools under target/bench/. Hugo is taken
from PATH or else from conda-forge, through micromamba; Pagefind from PATH or else from PyPI.
It needs Linux or macOS. Each figure is the median of its runs, and memory the highest.
"""

import argparse
import http.client
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
WORK = REPOSITORY / "target/bench"
EDITS = 21


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def measure(command: list[str], folder: Path) -> Cost:
    """Runs a command once, after the disk has caught up with the one before."""
    os.sync()
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if status != 0:
        sys.exit(f"{' '.join(command)} failed in {folder}; run it there to see why")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def cold(command: list[str], site: Path) -> Cost:
    """A build with no cache and no output folder."""
    for name in ("public", "resources"):
        shutil.rmtree(site / name, ignore_errors=True)
    return measure(command, site)


def typical(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def save_to_served(casebook: str, site: Path) -> list[float]:
    """Adds a sentence with a new citation to a case, and times until the served page has it."""
    case = min((site / "content/cases").iterdir())
    original = case.read_text()
    server = subprocess.Popen(
        [casebook, "serve", "--port", "0"], cwd=site, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    try:
        address = re.search(r"http://([^/]+)/", server.stdout.readline() if server.stdout else "")
        if address is None:
            sys.exit("casebook serve did not start")
        connection = http.client.HTTPConnection(address[1])

        def shows(marker: str) -> bool:
            connection.request("GET", f"/cases/{case.stem}/")
            return marker.encode() in connection.getresponse().read()

        times = []
        for edit in range(1, EDITS + 1):
            time.sleep(0.6)
            started = time.perf_counter()
            case.write_text(f"{original}\nEdit{edit}x adds [msg {edit}].\n")
            while not shows(f"Edit{edit}x"):
                if time.perf_counter() - started > 30:
                    sys.exit("casebook serve never showed the edit")
                time.sleep(0.002)
            times.append(time.perf_counter() - started)
        return times
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()
        case.write_text(original)


def hugo() -> str:
    installed = WORK / "hugo/bin/hugo"
    if not shutil.which("hugo") and not installed.exists():
        if not shutil.which("micromamba"):
            sys.exit("install Hugo or micromamba, or pass --no-rivals")
        subprocess.run(["micromamba", "create", "-qy", "-p", WORK / "hugo", "-c", "conda-forge", "hugo"], check=True)
    return shutil.which("hugo") or str(installed)


def pagefind() -> list[str]:
    python = WORK / "pagefind/bin/python"
    if shutil.which("pagefind"):
        return ["pagefind"]
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "pagefind"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "pagefind[bin]"], check=True)
    return [str(python), "-m", "pagefind"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", default="1")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--binary", type=Path, help="measure this casebook, and build none")
    parser.add_argument("--no-pagefind", action="store_true", help="it takes a minute and 5 GB at scale 1")
    parser.add_argument("--no-rivals", action="store_true")
    args = parser.parse_args()

    if args.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=REPOSITORY, check=True)
    casebook = str((args.binary or REPOSITORY / "target/release/casebook").resolve())
    corpus = WORK / f"scale-{args.scale}-seed-{args.seed}"
    if not (corpus / "facts.json").exists():
        shutil.rmtree(corpus, ignore_errors=True)
        generator = REPOSITORY / "bench/make_corpus.py"
        subprocess.run([sys.executable, generator, corpus, "--scale", args.scale, "--seed", args.seed], check=True)
    site = corpus / "casebook"

    builds, checks, hugos = [], [], []
    for _ in range(args.runs):
        builds.append(cold([casebook, "build"], site))
        checks.append(measure([casebook, "check"], site))
        if not args.no_rivals:
            hugos.append(cold([hugo(), "--quiet"], corpus / "hugo"))
    build, check = typical(builds), typical(checks)
    print(f"{corpus}, {os.cpu_count()} cores")
    print(f"casebook build   {build}")
    print(f"casebook check   {check}   {check.seconds / build.seconds:.2f} of a build")
    if hugos:
        rival = typical(hugos)
        print(f"Hugo             {rival}   {rival.seconds / build.seconds:.1f} times casebook")
        if not args.no_pagefind:
            index = measure([*pagefind(), "--site", "public"], corpus / "hugo")
            together = (rival.seconds + index.seconds) / build.seconds
            print(f"Pagefind, once   {index}   with Hugo, {together:.1f} times casebook")
    times = save_to_served(casebook, site)
    print(f"save to served   {statistics.median(times) * 1000:7.0f} ms, and at worst {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
