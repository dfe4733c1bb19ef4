"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/contestbench"
DATA = ROOT.parent / "shared/livecodebench"
RELEASE = DATA / "derived/release.jsonl"
WORKERS = 2


def timed(command: Sequence[str | Path]) -> tuple[float, float]:
    """A whole process's seconds, and the peak memory in MB of the largest process under it."""
    with tempfile.TemporaryFile() as log:
        started = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
        seconds = time.monotonic() - started
        # With status 3, some programs are faults. They are in the results like any other.
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()}")
    return seconds, usage.ru_maxrss / 1024


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]


@dataclass
class Workload:
    name: str
    release: Path
    # The same tests as a LiveCodeBench file.
    peer_release: Path
    answers: Path


def generated_workload() -> Workload:
    """Recent LeetCode problems with tests from the model-written programs beside this file, and those programs.

    The build takes a few minutes, and is kept under `target/`.
    """
    home = ROOT / "target/bench-home"
    programs = ROOT / "benches/fresh-programs.jsonl"
    workload = Workload("a generated release", home / "releases/v1", home / "release.jsonl", home / "answers.json")
    if not workload.answers.exists():
        steps: list[list[str | Path]] = [
            ["collect", "--from", ROOT.parent / "shared/fresh/pages", "--platform", "leetcode"],
            ["solutions", "add", programs],
            ["tests", "build", "--python", sys.executable, "--no-pypy"],
            ["release", "create"],
            ["release", "export", "v1", "--format", "livecodebench", "--out", workload.peer_release],
        ]
        for step in steps:
            timed([BINARY, "--home", home, *step])
        tested = {row["question_id"] for row in read_rows(workload.peer_release)}
        workload.answers.write_text(json.dumps([row for row in read_rows(programs) if row["question_id"] in tested]))
    return workload


def workloads() -> list[Workload]:
    real = [Workload(name, RELEASE, RELEASE, DATA / "derived" / name) for name in ("finishing.json", "many_tests.json")]
    return [generated_workload(), *real]
