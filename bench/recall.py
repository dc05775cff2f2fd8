#!/usr/bin/env python3
"""Measure how often `casebook recall` gives the right case first, and nothing for a stranger.

    recall.py [LOGS] [--binary PATH] [--part design|aside|all] [--misses]

With LOGS, a folder of agents' logs: each distinct failure in them is cited from a small case and
asked again with its details changed. The failures of each log are also asked of a site that has
only the other logs' cases. Without LOGS, the errors are those of recall_errors.toml.

Half of the logs, by a hash of their paths, and half of the kinds of change are the part `aside`.
Work on recall with `--part design`, so that the other part stays a fair test.
"""

import argparse
import hashlib
import json
import random
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import REPOSITORY, Casebook, release_binary, remove, write
from recall_changes import ASIDE, DESIGN, Change

ERROR_LINE = re.compile(
    r"error|exception|fatal|panic|fail|cannot|can't|could not|unable|no such|not found|denied|refused|invalid", re.I
)
# A pipe hides a command's status, so a call that seems to have succeeded counts if it has such a line.
LABELLED_LINE = re.compile(r"^\s*(\S+ )?([\w.]*(Error|Exception)|error|fatal|panic|ERROR)(\[\w+\]| TS\d+)?: ")
COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# Longer outputs are listings and logs more than they are errors.
MOST_LINES = 150
FEWEST_WORDS = 3


@dataclass(frozen=True)
class Failure:
    transcript: str
    number: int
    line: str
    output: str

    @property
    def slug(self) -> str:
        return f"{self.transcript}-{self.number}"


@dataclass
class Score:
    """By the name of each figure, how many questions were asked and how many were answered rightly."""

    shows_misses: bool
    asked: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)

    def add(self, figure: str, is_right: bool, question: str, answer: list[dict[str, Any]]) -> None:
        self.asked[figure] += 1
        self.right[figure] += is_right
        if self.shows_misses and not is_right:
            given = [(case["file"], case["matched"]) for case in answer[:1]]
            print(f"MISS {figure}\n  asked {question[:400]!r}\n  given {given}")

    def print(self) -> None:
        for figure, asked in sorted(self.asked.items()):
            print(f"{figure}: {self.right[figure]} of {asked} ({self.right[figure] / asked:.0%})")


@dataclass(frozen=True)
class Site:
    casebook: Casebook
    root: Path

    def run(self, *arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self.casebook.binary), *arguments]
        environment = self.casebook.environment()
        return subprocess.run(command, cwd=self.root, env=environment, input=text, capture_output=True, text=True)

    def recall(self, text: str) -> list[dict[str, Any]]:
        run = self.run("recall", "--json", "-", text=text)
        if run.returncode != 0:
            sys.exit(f"{run.stderr[-2000:]}\ncasebook recall exited with {run.returncode}")
        answer: list[dict[str, Any]] = json.loads(run.stdout)
        return answer

    def write_cases(self, citations: dict[str, str]) -> None:
        """Replaces the cases with one for each slug. It says nothing, so only the cited message can match."""
        remove(self.root / "content/cases")
        for slug, citation in citations.items():
            write(self.root / f"content/cases/{slug}.md", f"---\ntitle: A case\n---\nSee [msg {citation}].\n")


def first_slug(answer: list[dict[str, Any]]) -> str | None:
    return Path(answer[0]["file"]).stem if answer else None


def skeleton(line: str) -> str:
    """A line's words, less those with a digit or a slash. Lines with one skeleton count as one error."""
    words = [word for word in line.split() if not re.search(r"[\d/\\]", word)]
    return " ".join(re.findall(r"[^\W\d]+", " ".join(words).lower()))


def failures_in(site: Site, transcript: str) -> list[Failure]:
    """The first call of each message that has a line which reads as an error. The rule is not recall's own."""
    failures = []
    for record in site.run("show", transcript, "--json").stdout.split("\n")[1:-1]:
        message = json.loads(record)
        for part in message.get("parts", []):
            output = COLOUR.sub("", part.get("output", ""))
            has_failed = part.get("status") == "error" or part.get("exit", 0) != 0
            if output.count("\n") > MOST_LINES:
                continue
            pattern = ERROR_LINE if has_failed else LABELLED_LINE
            lines = [line.strip() for line in output.split("\n") if pattern.search(line)]
            lines = [line for line in lines if len(skeleton(line).split()) >= FEWEST_WORDS]
            if lines:
                line = lines[-1] if "Traceback (most" in output else lines[0]
                failures.append(Failure(transcript, message["number"], line, output))
                break
    return failures


def import_logs(site: Site, folder: Path, part: str) -> list[Failure]:
    """Gives the distinct failures of each log that casebook can read."""
    names = []
    for log in sorted(folder.rglob("*.json*")):
        digest = hashlib.sha256(log.relative_to(folder).as_posix().encode()).hexdigest()
        name = f"log-{digest[:8]}"
        is_wanted = part in ("all", "aside" if int(digest, 16) % 2 else "design")
        if is_wanted and site.run("import", str(log.resolve()), "--name", name).returncode == 0:
            names.append(name)
    # A subagent that came in with its parent has also come in by itself.
    for copy in site.root.glob("content/transcripts/*--*.jsonl"):
        copy.unlink()
    failures: dict[tuple[str, str], Failure] = {}
    for name in names:
        for failure in failures_in(site, name):
            failures.setdefault((name, skeleton(failure.line)), failure)
    return list(failures.values())


def cite(site: Site, failures: list[Failure]) -> None:
    site.write_cases({failure.slug: f"{failure.transcript}:{failure.number}" for failure in failures})


def having(line: str, failures: list[Failure]) -> set[str]:
    """The cases that cite this error, anywhere in their output."""
    sought = skeleton(line)
    return {failure.slug for failure in failures if sought in map(skeleton, failure.output.split("\n"))}


def measure_logs(site: Site, failures: list[Failure], changes: list[Change], score: Score) -> None:
    cite(site, failures)
    for failure in failures:
        for form, text in (("line", failure.line), ("whole output", failure.output)):
            rng = random.Random(f"{failure.slug} {form}")
            # Each kind of change alone, then all of them together.
            questions = [change(text, rng) for change in changes]
            combined = text
            for change in changes:
                combined = change(combined, rng)
            for question in sorted({*questions, combined} - {text}):
                answer = site.recall(question)
                is_right = first_slug(answer) in having(failure.line, failures)
                score.add(f"right case first, from the {form}", is_right, question, answer)

    for transcript in sorted({failure.transcript for failure in failures}):
        others = [failure for failure in failures if failure.transcript != transcript]
        cite(site, others)
        for failure in failures:
            if failure.transcript == transcript and not having(failure.line, others):
                for form, text in (("line", failure.line), ("whole output", failure.output)):
                    answer = site.recall(text)
                    score.add(f"nothing for a stranger, from the {form}", not answer, text, answer)


def measure_written(site: Site, part: str, score: Score) -> None:
    tables = tomllib.loads((REPOSITORY / "bench/recall_errors.toml").read_text(encoding="utf-8"))
    errors = [error for name, listed in tables.items() if part in ("all", name) for error in listed]
    calls = [{"type": "tool", "name": "bash", "output": error["seen"]} for error in errors]
    records = [{"casebook": 1}, *({"role": "assistant", "parts": [call]} for call in calls)]
    write(site.root / "content/transcripts/log.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    site.write_cases({str(number): f"log:{number}" for number in range(1, len(errors) + 1)})
    for number, error in enumerate(errors, 1):
        answer = site.recall(error["again"])
        score.add("right case first", first_slug(answer) == str(number), error["again"], answer)
        answer = site.recall(error["near"])
        score.add("nothing for a near miss", not answer, error["near"], answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path, nargs="?")
    parser.add_argument("--binary", type=Path, help="by default, a release build is made")
    parser.add_argument("--part", choices=["design", "aside", "all"], default="all")
    parser.add_argument("--misses", action="store_true", help="print each question that was answered wrongly")
    args = parser.parse_args()
    if args.logs and not args.logs.is_dir():
        parser.error(f"{args.logs} is not a folder")

    score = Score(args.misses)
    with tempfile.TemporaryDirectory() as scratch:
        binary = args.binary.resolve() if args.binary else release_binary()
        site = Site(Casebook(binary, Path(scratch, "home")), Path(scratch, "site"))
        write(site.root / "site.toml", 'title = "Recall"\n[transcripts]\npublish = "all"\n')
        if args.logs:
            failures = import_logs(site, args.logs, args.part)
            print(f"{len(failures)} failures in {len({failure.transcript for failure in failures})} logs")
            measure_logs(site, failures, DESIGN if args.part == "design" else DESIGN + ASIDE, score)
        else:
            measure_written(site, args.part, score)
    score.print()


if __name__ == "__main__":
    main()
