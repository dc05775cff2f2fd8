#!/usr/bin/env python3
"""Counts the planted errors that `casebook check` catches, and its false alarms on true cases.

A set is a folder of true cases, NAME.md, each with `transcript: log`. Each line of its errors.jsonl plants one error:
`case` is the NAME, `log` its log, `kind` any label, and the text `old` is replaced with `new`.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Finding = dict[str, Any]


def check(binary: Path, log: Path, cases: dict[str, str]) -> dict[str, list[Finding]]:
    """The findings in each of some cases, whose transcript is `log`."""
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        (site / "content/transcripts").mkdir(parents=True)
        (site / "site.toml").write_text('title = "Claims"\n[transcripts]\npublish = "all"\n')
        shutil.copy(log, site / f"content/transcripts/log{log.suffix}")
        for name, text in cases.items():
            (site / f"content/{name}.md").write_text(text)
        environment = {**os.environ, "HOME": folder, "XDG_CACHE_HOME": folder}
        command = [str(binary.resolve()), "check", "--no-cache", "--format", "json"]
        run = subprocess.run(command, cwd=site, env=environment, capture_output=True, text=True, check=True)
    findings: list[Finding] = json.loads(run.stdout)
    return {name: [found for found in findings if found["file"] == f"content/{name}.md"] for name in cases}


def is_caught(text: str, error: dict[str, str], before: list[Finding], after: list[Finding]) -> bool:
    """Whether there is a new finding in the paragraph of the error, or in the block that it introduces."""
    paragraph_start = text.rfind("\n\n", 0, text.index(error["old"]))
    first_line = text.count("\n", 0, max(paragraph_start, 0))
    paragraph_end = text.find("\n\n", text.index(error["old"]))
    last_line = text.count("\n", 0, paragraph_end if paragraph_end >= 0 else len(text)) + 3
    known = {found["message"] for found in before}
    return any(first_line <= found["line"] <= last_line and found["message"] not in known for found in after)


def measure(binary: Path, folder: Path, logs: Path, is_verbose: bool) -> None:
    errors = [json.loads(line) for line in (folder / "errors.jsonl").read_text().splitlines()]
    names = sorted({error["case"] for error in errors})
    planted: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    false_alarms = 0
    for name in names:
        text = (folder / f"{name}.md").read_text()
        own = [error for error in errors if error["case"] == name]
        cases = {str(number): text.replace(error["old"], error["new"], 1) for number, error in enumerate(own)}
        findings = check(binary, logs / own[0]["log"], {"true": text, **cases})
        false_alarms += len(findings["true"])
        if is_verbose:
            for found in findings["true"]:
                print(f"  false alarm, {name}:{found['line']}: {found['message']} ({found['hint']})")
        for number, error in enumerate(own):
            planted[error["kind"]] += 1
            if is_caught(text, error, findings["true"], findings[str(number)]):
                caught[error["kind"]] += 1
            elif is_verbose:
                print(f"  missed, {name}, {error['kind']}: {error['new']}")
    print(f"{folder}: {caught.total()} of {planted.total()} caught, {false_alarms} false alarms in {len(names)} cases")
    print("  " + ", ".join(f"{kind} {caught[kind]}/{count}" for kind, count in planted.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders of true cases, each with an errors.jsonl")
    parser.add_argument("--logs", type=Path, required=True, help="the folder that errors.jsonl names logs in")
    parser.add_argument("--binary", type=Path, default=Path("target/release/casebook"))
    parser.add_argument("--verbose", action="store_true", help="list each miss and each false alarm")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        measure(arguments.binary, folder, arguments.logs, arguments.verbose)


if __name__ == "__main__":
    main()
