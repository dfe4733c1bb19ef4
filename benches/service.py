#!/usr/bin/env python3
"""Times the service beside verl's local scorer, and holds it under load.

Run it after `cargo build --release`, with an interpreter that has numpy, sortedcontainers and verl (`--no-deps` is
enough). Both graders then use that interpreter. verl's has no sandbox, and runs the programs as you.
"""

import argparse
import contextlib
import http.client
import importlib
import importlib.util
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import BINARY, DATA, RELEASE, WORKERS, Workload, read_rows, timed, workloads

CLIENTS = 256
# One submission in this many is hostile.
HOSTILE_EVERY = 100
HOSTILE = ["while True: pass", "import time\ntime.sleep(999)", "a = []\nwhile True: a.append(b'x' * (1 << 24))"]


@dataclass
class Service:
    port: int
    pid: int

    def post(self, path: str, body: dict[str, Any]) -> tuple[int, Any]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.load(response)

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


@contextlib.contextmanager
def serving(home: Path, release: Path) -> Iterator[Service]:
    command: list[str | Path] = [BINARY, "--home", home, "serve", "--release", release, "--listen", "127.0.0.1:0"]
    command += ["--jobs", str(WORKERS), "--python", sys.executable]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield Service(int(process.stdout.readline().rsplit(":", 1)[1]), process.pid)
        finally:
            process.terminate()


def submissions_in(answers: Path) -> list[dict[str, str]]:
    rows = json.loads(answers.read_text())
    return [{"id": row["question_id"], "code": code} for row in rows for code in row["code_list"]]


def prime_code_score(code: str, tests: str) -> bool:
    """As verl's `default_compute_score` calls it. The rest of verl needs PyTorch, so this part is imported alone."""
    success, _ = importlib.import_module("prime_code").compute_score(code, tests, continuous=True)
    return bool(success == 1)


def time_prime_code(workload: Workload) -> tuple[float, int]:
    """Its seconds, and how many programs it accepts. Reading the tests is not timed."""
    verl = importlib.util.find_spec("verl")
    assert verl is not None and verl.origin is not None, "verl is not installed"
    sys.path += [str(Path(verl.origin).parent / "utils/reward_score"), str(DATA.parent / "judge")]
    importlib.import_module("prime_code")
    peer = importlib.import_module("peer")
    submissions = submissions_in(workload.answers)
    tests = {row["question_id"]: peer.sample(row)["input_output"] for row in read_rows(workload.peer_release)}
    started = time.monotonic()
    with ProcessPoolExecutor(WORKERS) as pool:
        scores = pool.map(
            prime_code_score, [one["code"] for one in submissions], [tests[one["id"]] for one in submissions]
        )
        accepted = sum(scores)
    return time.monotonic() - started, accepted


def time_service(home: Path, workload: Workload) -> tuple[float, int]:
    """The same with one request for each program, on every test. Starting the service is timed too."""
    submissions = submissions_in(workload.answers)
    started = time.monotonic()
    with serving(home, workload.release) as service, ThreadPoolExecutor(4 * WORKERS) as clients:
        replies = clients.map(
            lambda one: service.post("/v1/grade", {"submissions": [one], "all_tests": True}), submissions
        )
        accepted = sum(body["results"][0]["verdict"] == "accepted" for _, body in replies)
    return time.monotonic() - started, accepted


def speed(home: Path) -> None:
    for workload in workloads():
        peer, peer_accepted = time_prime_code(workload)
        own, accepted = time_service(home, workload)
        print(f"{workload.name}: prime_code {peer:.1f} s, the service {own:.1f} s, {peer / own:.1f}x")
        print(f"  it accepts {peer_accepted} programs, and the service {accepted}", flush=True)


def command_line_verdicts(home: Path, submissions: list[dict[str, str]]) -> dict[tuple[str, str], str]:
    answers = home / "answers.jsonl"
    answers.write_text(
        "".join(json.dumps({"task_id": one["id"], "completion": one["code"]}) + "\n" for one in submissions)
    )
    timed(
        [
            BINARY,
            "--home",
            home,
            "eval",
            "--release",
            RELEASE,
            "--answers",
            answers,
            "--out",
            home / "run",
            "--python",
            sys.executable,
        ]
    )
    return {(row["id"], row["answer"]): row["verdict"] for row in read_rows(home / "run/results.jsonl")}


def load(home: Path, minutes: float) -> None:
    """Each client sends one submission after another. A refusal or a broken connection counts as a lost request."""
    real = submissions_in(DATA / "derived/finishing.json") + submissions_in(DATA / "derived/many_tests.json")
    hostile = [{"id": real[0]["id"], "code": code} for code in HOSTILE]
    expected = command_line_verdicts(home, real + hostile)
    numbers = itertools.count(1)

    def client(service: Service, end: float) -> Counter[str]:
        counts: Counter[str] = Counter()
        while time.monotonic() < end:
            is_hostile = next(numbers) % HOSTILE_EVERY == 0
            submission = random.choice(hostile if is_hostile else real)
            try:
                status, body = service.post("/v1/grade", {"submissions": [submission]})
            except (OSError, http.client.HTTPException):
                status, body = 0, None
            if status != 200:
                counts["lost"] += 1
                continue
            verdict = body["results"][0]["verdict"]
            is_same = verdict == expected[submission["id"], submission["code"]]
            counts[verdict if is_same else f"differs for {submission['id']}: {verdict}"] += 1
        return counts

    with serving(home, RELEASE) as service, ThreadPoolExecutor(CLIENTS) as threads:
        end = time.monotonic() + 60 * minutes
        clients = [threads.submit(client, service, end) for _ in range(CLIENTS)]
        readings = []
        while time.monotonic() < end:
            time.sleep(1)
            readings.append(service.resident_mb())
        counts = sum((finished.result() for finished in clients), Counter[str]())
    print(f"{counts.total()} requests, {counts['lost']} lost: {dict(counts)}")
    by_minute = [round(statistics.median(readings[start : start + 60])) for start in range(0, len(readings), 60)]
    print(f"resident MB in each minute: {by_minute}; at most {max(readings):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "load"])
    parser.add_argument("--minutes", type=float, default=10, help="of load")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "speed":
            speed(Path(folder))
        else:
            load(Path(folder), options.minutes)


if __name__ == "__main__":
    main()
