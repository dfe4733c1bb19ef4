#!/usr/bin/env python3
"""Times the judge beside LiveCodeBench's grader, and counts the verdicts on which the two differ.

Run it with an interpreter that has the packages named in `../shared/judge/peer.py`, after `cargo build --release`.
Both graders then use that interpreter. LiveCodeBench's has no sandbox, and runs the programs as you.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from common import BINARY, DATA, RELEASE, ROOT, WORKERS, Workload, read_rows, timed, workloads


def grade(home: Path, answers: Path, *flags: str, release: Path = RELEASE) -> tuple[float, Path]:
    """The whole process's seconds, and the run's folder."""
    out = Path(tempfile.mkdtemp(dir=home))
    command: list[str | Path] = [
        BINARY,
        "--home",
        home,
        "eval",
        "--release",
        release,
        "--answers",
        answers,
        "--out",
        out,
    ]
    return timed([*command, "--jobs", str(WORKERS), "--python", sys.executable, *flags])[0], out


def time_both(home: Path, workload: Workload, rounds: int) -> None:
    peer_command: list[str | Path] = [
        sys.executable,
        DATA.parent / "judge/peer.py",
        workload.peer_release,
        workload.answers,
        str(WORKERS),
    ]
    ours, theirs = [], []
    for _ in range(rounds):
        theirs.append(timed(peer_command)[0])
        ours.append(grade(home, workload.answers, "--no-cache", release=workload.release)[0])
    peer, own = statistics.median(theirs), statistics.median(ours)
    print(f"{workload.name}: LiveCodeBench {peer:.1f} s, contestbench {own:.2f} s, {peer / own:.2f}x")


def speed(home: Path, rounds: int) -> None:
    for workload in workloads():
        time_both(home, workload, rounds)


def whole_run(home: Path) -> None:
    answers = min(DATA.glob("generation/*/*_10_*_eval_all.json"))
    seconds, run = grade(home, answers)
    # Identical programs for one problem run once.
    own = sum({(row["id"], row["answer"]): row["cpu_ms"] for row in read_rows(run / "results.jsonl")}.values())
    floor, again = own / 1000 / WORKERS, grade(home, answers)[0]
    print(f"{answers.parent.name}: {seconds:.1f} s; the programs' CPU time over {WORKERS} workers is {floor:.1f} s")
    print(f"  overhead {seconds / floor - 1:.1%}; from the cache {again:.2f} s, {again / seconds:.1%} of the first")


def agreement(home: Path) -> None:
    with (DATA / "derived/upstream_verdicts.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        theirs = {(row["model"], row["question_id"], int(row["sample"])): row["pass_on_release"] == "1" for row in rows}
    counts: Counter[tuple[bool, bool]] = Counter()
    for answers in sorted(DATA.glob("generation/*/*_eval_all.json")):
        for row in read_rows(grade(home, answers)[1] / "results.jsonl"):
            key = (answers.parent.name, row["id"], row["sample"])
            counts[theirs[key], row["verdict"] == "accepted"] += 1
            if theirs[key] != (row["verdict"] == "accepted"):
                print(json.dumps([*key, row["verdict"]]))
    passed = counts[True, True] + counts[True, False]
    print(f"of {counts.total()} programs LiveCodeBench passes {passed}, and we accept {counts[True, True]} of those")
    print(f"we accept {counts[False, True]} that it fails")


def interpreters(pythons: list[Path]) -> None:
    """Lists the programs whose verdict depends on the interpreter. Finished runs are kept, and not graded again."""
    home = ROOT / "target/bench-interpreters"
    verdicts: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for python in pythons:
        version = subprocess.check_output([python, "--version"], text=True).split()[1]
        for answers in sorted(DATA.glob("generation/*/*_eval_all.json")):
            out = home / version / answers.parent.name
            if not (out / "summary.json").exists():
                sources: list[str | Path] = ["--release", RELEASE, "--answers", answers]
                timed([BINARY, "--home", home, "eval", *sources, "--out", out, "--python", python, "--no-cache"])
            for row in read_rows(out / "results.jsonl"):
                verdicts[answers.parent.name, row["id"], row["sample"]].append(row["verdict"])
    differing = {key: found for key, found in verdicts.items() if len(set(found)) > 1}
    for key, found in differing.items():
        print(json.dumps([*key, *found]))
    print(f"{len(differing)} of {len(verdicts)} programs have another verdict under some interpreter")


def extraction(home: Path) -> None:
    """Finds the programs in the raw replies, and sets them beside those that LiveCodeBench found."""
    counts: Counter[str] = Counter()
    for answers in sorted(DATA.glob("generation/*/*_eval_all.json")):
        theirs, ours = (read_rows(grade(home, answers, *flags)[1] / "results.jsonl") for flags in ([], ["--extract"]))
        for given, found in zip(theirs, ours, strict=True):
            is_same = given["answer"].strip() == found["answer"].strip()
            counts["the same" if is_same else f"{given['verdict']} -> {found['verdict']}"] += 1
            if not is_same:
                print(json.dumps([answers.parent.name, given["id"], given["sample"], given["answer"], found["answer"]]))
    print(counts)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "speed": lambda home: speed(home, options.rounds),
        "whole-run": whole_run,
        "agreement": agreement,
        "interpreters": lambda _: interpreters(options.python),
        "extraction": extraction,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=list(parts), nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="of speed; the median is printed")
    parser.add_argument("--python", type=Path, action="append", default=[], help="once for each of the interpreters")
    options = parser.parse_args()
    for part in options.part:
        # Each part gets a home of its own, so that none is timed on the verdicts that another has cached.
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()
