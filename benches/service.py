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
import resource
import selectors
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from common import BINARY, DATA, RELEASE, WORKERS, Workload, read_rows, timed, workloads

# After a failure, prime_code runs only this many of a program's tests.
PRIME_CODE_MOST_TESTS = 10
CLIENTS = 256
# One submission in this many is hostile.
HOSTILE_EVERY = 100
HOSTILE = ["while True: pass", "import time\ntime.sleep(999)", "a = []\nwhile True: a.append(b'x' * (1 << 24))"]
# Clients that never finish their headers. Each connects again when it is closed.
IDLE_CLIENTS = 1500
# Clients that never read their response. Another comes every few seconds, and the oldest then leaves.
NON_READERS = 20
NON_READER_SECONDS = 3
LARGE_OUTPUT = {"language": "python", "code": "print('x' * 50_000_000)"}


@dataclass
class Service:
    port: int
    pid: int

    def post(self, path: str, body: dict[str, Any]) -> tuple[int, Any]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.load(response)

    def connect(self, sent: bytes) -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(sent)
        return connection

    def health_seconds(self) -> float:
        started = time.monotonic()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/health")
            assert connection.getresponse().status == 200
        return time.monotonic() - started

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


def time_prime_code(submissions: list[dict[str, str]], tests: dict[str, str]) -> tuple[float, int]:
    """Its seconds, and how many programs it accepts."""
    codes = [one["code"] for one in submissions]
    started = time.monotonic()
    with ProcessPoolExecutor(WORKERS) as pool:
        accepted = sum(pool.map(prime_code_score, codes, [tests[one["id"]] for one in submissions]))
    return time.monotonic() - started, accepted


def grade_each(home: Path, release: Path, submissions: list[dict[str, str]], all_tests: bool) -> list[dict[str, Any]]:
    """Starts a service, and makes one request for each program."""
    with serving(home, release) as service, ThreadPoolExecutor(4 * WORKERS) as clients:
        requests = [{"submissions": [one], "all_tests": all_tests} for one in submissions]
        replies = clients.map(lambda request: service.post("/v1/grade", request), requests)
        return [body["results"][0] for _, body in replies]


def compare(home: Path, workload: Workload) -> None:
    # Only those programs are taken that prime_code runs on every test.
    given = submissions_in(workload.answers)
    first_results = grade_each(home, workload.release, given, all_tests=False)
    submissions = [
        one
        for one, result in zip(given, first_results, strict=True)
        if result["verdict"] == "accepted" or result["total"] <= PRIME_CODE_MOST_TESTS
    ]
    peer = importlib.import_module("peer")
    tests = {row["question_id"]: peer.sample(row)["input_output"] for row in read_rows(workload.peer_release)}
    theirs, they_accept = time_prime_code(submissions, tests)

    started = time.monotonic()
    results = grade_each(home, workload.release, submissions, all_tests=True)
    ours = time.monotonic() - started
    we_accept = sum(result["verdict"] == "accepted" for result in results)
    print(f"{workload.name}: prime_code {theirs:.1f} s, the service {ours:.1f} s, {theirs / ours:.1f}x")
    print(f"  of {len(submissions)} programs it accepts {they_accept}, and the service {we_accept}", flush=True)


def speed(home: Path) -> None:
    verl = importlib.util.find_spec("verl")
    assert verl is not None and verl.origin is not None, "verl is not installed"
    sys.path += [str(Path(verl.origin).parent / "utils/reward_score"), str(DATA.parent / "judge")]
    importlib.import_module("prime_code")
    for workload in workloads():
        compare(home, workload)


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


def keep_idle_clients(service: Service, end: float) -> int:
    """Gives the number of connections that the service has closed."""
    closed = 0
    with selectors.DefaultSelector() as idle:
        while time.monotonic() < end:
            while len(idle.get_map()) < IDLE_CLIENTS:
                idle.register(service.connect(b"GET /health HTTP/1.1\r\nHo"), selectors.EVENT_READ)
            for key, _ in idle.select(timeout=1):
                idle.unregister(key.fileobj)
                cast(socket.socket, key.fileobj).close()
                closed += 1
        for key in list(idle.get_map().values()):
            cast(socket.socket, key.fileobj).close()
    return closed


def keep_non_readers(service: Service, end: float) -> int:
    """Gives the number of their requests."""
    body = json.dumps(LARGE_OUTPUT)
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    connections: deque[socket.socket] = deque(maxlen=NON_READERS)
    count = 0
    while time.monotonic() < end:
        connections.append(service.connect(f"POST /run_code HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()))
        count += 1
        time.sleep(NON_READER_SECONDS)
    return count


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

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with serving(home, RELEASE) as service, ThreadPoolExecutor(CLIENTS + 2) as threads:
        end = time.monotonic() + 60 * minutes
        idle = threads.submit(keep_idle_clients, service, end)
        non_readers = threads.submit(keep_non_readers, service, end)
        clients = [threads.submit(client, service, end) for _ in range(CLIENTS)]
        readings, health = [], []
        while time.monotonic() < end:
            time.sleep(1)
            readings.append(service.resident_mb())
            health.append(service.health_seconds())
        counts = sum((finished.result() for finished in clients), Counter[str]())
        time.sleep(NON_READER_SECONDS)
        afterwards = service.resident_mb()
    print(f"{idle.result()} idle connections were closed, and {non_readers.result()} responses were never read")
    print(f"/health took {statistics.median(health):.3f} s, and at most {max(health):.3f} s")
    print(f"{counts.total()} requests, {counts['lost']} lost: {dict(counts)}")
    by_minute = [round(statistics.median(readings[start : start + 60])) for start in range(0, len(readings), 60)]
    print(f"resident MB in each minute: {by_minute}; at most {max(readings):.0f}, and {afterwards:.0f} afterwards")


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
