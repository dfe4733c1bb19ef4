"""These tests use the installed wheel. `tests/cli/python.rs` builds it, and gives them a home that holds the sample."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(sys.executable).with_name("contestbench")


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """The command line's results for the sample's example answers."""
    run = tmp_path_factory.mktemp("run")
    answers = ROOT / "datasets/sample/example-answers.jsonl"
    subprocess.run(
        [BINARY, "eval", "--release", "latest", "--answers", answers, "--all-tests", "--out", run], check=True
    )
    rows = [json.loads(line) for line in (run / "results.jsonl").read_text().splitlines()]
    assert {"accepted", "wrong_answer"} <= {row["verdict"] for row in rows}
    return [{**row, "reply": f"Here it is.\n```python\n{row['answer']}\n```"} for row in rows]


@pytest.fixture
def serve():
    """Starts a service with these flags and the token `made-up`, and gives its address."""
    started = []

    def start(*flags):
        command = [BINARY, "serve", "--listen", "127.0.0.1:0", *flags]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env={**os.environ, "CONTESTBENCH_TOKEN": "made-up"}
        )
        started.append(process)
        return process.stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
