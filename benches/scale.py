#!/usr/bin/env python3
"""Time, memory and disk as made-up stores grow. Run `cargo build --release` first."""

import argparse
import json
import random
import tempfile
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from common import BINARY, timed

ECHO = "import sys\nprint(len(sys.stdin.read()))"
WORDS = ["".join(random.Random(seed).choices("etaoinshrdlu", k=6)) for seed in range(2000)]


def problem(number: int, tests: int, size: int) -> dict[str, Any]:
    """A statement of 2 kB with three examples, and so many hidden tests of so many bytes."""
    rng = random.Random(number)

    def cases(count: int, size: int) -> str:
        return json.dumps([{"input": rng.randbytes(size // 2).hex(), "output": str(size)} for _ in range(count)])

    return {
        "question_id": f"p{number}",
        "question_title": f"Problem {number}",
        "question_content": " ".join(rng.choices(WORDS, k=300)),
        "platform": "atcoder",
        "contest_id": f"c{number // 10}",
        "contest_date": str(date(2023, 5, 1) + timedelta(days=number % 1000)),
        "difficulty": "easy",
        "public_test_cases": cases(3, 20),
        "private_test_cases": cases(tests, size),
    }


def write(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    with path.open("w") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def measure(label: str, home: Path, *words: str | Path) -> None:
    seconds, megabytes = timed([BINARY, "--home", home, *words])
    print(f"  {label:<24}{seconds:8.2f} s{megabytes:6.0f} MB", flush=True)


def growth(folder: Path) -> None:
    for count in (1000, 10_000):
        print(f"{count} problems, with 20 tests of 2 kB each")
        home, rows = folder / str(count), write(folder / "rows", (problem(number, 20, 2000) for number in range(count)))
        answers = write(
            folder / "answers", ({"question_id": f"p{n}", "code_list": ["pass"] * 10} for n in range(count))
        )
        measure("import", home, "import", rows)
        measure("derive", home, "derive")
        measure("release create", home, "release", "create")
        for kind in ("livecodebench", "parquet", "archive"):
            measure(f"export {kind}", home, "release", "export", "v1", "--format", kind, "--out", home / kind)
        measure("eval", home, "eval", "--release", "v1", "--answers", answers, "--out", home / "run")
        measure("score", home, "score", home / "run")
        # The least that a command can do with a release: export the derived items of one day.
        window = ["--since", "2023-06-01", "--until", "2023-06-01", "--scenario", "output-prediction"]
        export = ["release", "export", "v1", "--format", "livecodebench", "--out", "/dev/null"]
        measure("open and select", home, *export, *window)


def large_tests(folder: Path) -> None:
    print("100 problems, with 10 tests of 5 MB each")
    for start in range(0, 100, 10):
        rows = write(folder / "rows", (problem(number, 10, 5_000_000) for number in range(start, start + 10)))
        timed([BINARY, "--home", folder, "import", rows])
    answers = write(folder / "answers", ({"question_id": f"p{n}", "code_list": [ECHO]} for n in range(100)))
    measure("release create", folder, "release", "create")
    measure("eval", folder, "eval", "--release", "v1", "--answers", answers, "--out", folder / "run")
    print("  pass@1", json.loads((folder / "run/summary.json").read_text())["pass_at_1"])


def weekly(folder: Path) -> None:
    def megabytes(path: Path) -> float:
        return sum({file.stat().st_ino: file.stat().st_blocks for file in path.rglob("*")}.values()) * 512 / 1e6

    for week in range(100):
        rows = write(folder / "rows", (problem(number, 10, 200_000) for number in range(10 * week, 10 * week + 10)))
        for words in (["import", str(rows)], ["derive"], ["release", "create"]):
            timed([BINARY, "--home", folder, *words])
    every, last = megabytes(folder / "releases"), megabytes(folder / "releases/v100")
    print(f"100 releases that each add 10 problems take {every:.0f} MB, and the last alone {last:.0f} MB")


def main() -> None:
    parts = {"growth": growth, "large-tests": large_tests, "weekly": weekly}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))


if __name__ == "__main__":
    main()
