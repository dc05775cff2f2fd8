"""Small sites in the shapes that tempt a generator into quadratic work.

Each function writes a site whose size is proportional to `n`. Where the cost could be the product of two things, such
as cases and messages, both grow with `n`.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import write

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Shape:
    name: str
    write: Callable[[Path, int], None]
    # The smaller of the two sizes that are measured by default.
    n: int
    # The diagnostic that the site is made to provoke. Without one, the site must build with no warning.
    warning: str | None = None
    error: str | None = None


def words(key: str, count: int) -> str:
    """Made-up words that depend on `key` alone, so that a case can quote a message by its key."""
    noise = hashlib.shake_128(key.encode()).digest(count * 3)
    syllables = [SYLLABLES[byte % len(SYLLABLES)] for byte in noise]
    return " ".join("".join(syllables[at : at + 3]) for at in range(0, len(syllables), 3))


def line(number: int) -> str:
    return f"The worker said {words(f'line {number}', 9)}."


def lines(count: int) -> list[str]:
    return [line(number) for number in range(1, count + 1)]


def write_transcript(site: Path, name: str, texts: list[str]) -> None:
    records: list[dict[str, object]] = [{"casebook": 1, "title": name}]
    for index, text in enumerate(texts):
        records.append({"role": "assistant" if index % 2 else "user", "text": text})
    write(site / f"content/transcripts/{name}.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def write_case(site: Path, number: int, paragraphs: list[str], front: str = "") -> None:
    head = f"---\ntitle: Case {number}\ntranscript: log\n{front}---"
    write(site / f"content/cases/case-{number}.md", "\n\n".join([head, *paragraphs]) + "\n")


def wide_range(site: Path, n: int) -> None:
    """N cases, each citing all of a transcript of 5 N messages."""
    write_transcript(site, "log", lines(5 * n))
    for number in range(n):
        write_case(site, number, [f"It went on for hours [msg 1-{5 * n}]."])


def one_incident(site: Path, n: int) -> None:
    """N cases in one incident, each citing a message of its own."""
    write_transcript(site, "log", lines(n))
    for number in range(1, n + 1):
        write_case(site, number, [f"It failed again [msg {number}]."], "incident: outage\n")


def one_message(site: Path, n: int) -> None:
    """N cases that cite the same message."""
    write_transcript(site, "log", lines(3))
    for number in range(n):
        write_case(site, number, [f"It failed on host {number} [msg 2]."])


def many_tags(site: Path, n: int) -> None:
    """One case with N tags."""
    write_transcript(site, "log", lines(3))
    tags = ", ".join(f"tag-{number}" for number in range(n))
    write_case(site, 1, ["It failed [msg 2]."], f"tags: [{tags}]\n")


def absent_quotations(site: Path, n: int) -> None:
    """N quotations that are in none of N / 4 logs."""
    write_transcript(site, "log", lines(3))
    for log in range(n // 4):
        write_transcript(site, f"other-{log}", [line(4 + 2 * log), line(5 + 2 * log)])
    write_case(site, 1, [f'It printed "{words(f"absent {number}", 6)}" [msg 2].' for number in range(n)])


def large_message(site: Path, n: int) -> None:
    """N quotations from one message of N lines."""
    write_transcript(site, "log", ["Show the log.", "\n".join(lines(n))])
    write_case(site, 1, [f'It printed "{text}" [msg 2].' for text in lines(n)])


def long_range(site: Path, n: int) -> None:
    """N quotations, each citing the same range of N messages."""
    write_transcript(site, "log", lines(n))
    write_case(site, 1, [f'It printed "{text}" [msg 1-{n}].' for text in lines(n)])


def ellipses(site: Path, n: int) -> None:
    """N misquotations with an ellipsis, whose first words are in each of N messages."""
    write_transcript(site, "log", lines(n))
    quotations = [f"The worker said … {words(f'absent {number}', 4)}" for number in range(n)]
    write_case(site, 1, [f'It printed "{quotation}" [msg 1].' for quotation in quotations])


def errors_on_one_line(site: Path, n: int) -> None:
    """One line with N citations of messages that do not exist."""
    write_transcript(site, "log", lines(3))
    # Counting columns is so fast that its square shows only on a line of megabytes.
    sentences = [f"It failed with {words(f'error {number}', 28)} [msg {10 + number}]." for number in range(n)]
    write_case(site, 1, [" ".join(sentences)])


SHAPES = [
    Shape("wide-range", wide_range, 100),
    Shape("one-incident", one_incident, 200),
    Shape("one-message", one_message, 500),
    Shape("many-tags", many_tags, 200),
    Shape("absent-quotations", absent_quotations, 400, warning="quote-not-found"),
    Shape("large-message", large_message, 200),
    Shape("long-range", long_range, 200),
    Shape("ellipses", ellipses, 400, warning="quote-not-found"),
    Shape("errors-on-one-line", errors_on_one_line, 2_000, error="unknown-message"),
]
