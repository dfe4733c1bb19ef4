"""Loads one scenario's exports from the working folder with their real readers, and says how many rows they hold."""

import json
import sys
from pathlib import Path

from livecodebench import benchmarks

import datasets

RECORDS = {
    "generation": benchmarks.CodeGenerationProblem,
    "repair": benchmarks.CodeGenerationProblem,
    "execution": benchmarks.CodeExecutionProblem,
    "output-prediction": benchmarks.TestOutputPredictionProblem,
}

scenario = sys.argv[1]
with Path(f"{scenario}.jsonl").open() as lines:
    rows = [json.loads(line) for line in lines]
records = [RECORDS[scenario](**row) for row in rows]
if scenario == "generation":
    assert all(record.private_test_cases and record.get_evaluation_sample() for record in records)

table = datasets.load_dataset(str(Path(scenario).resolve()), split="test")
assert [{name: loaded[name] for name in rows[0]} for loaded in table] == rows
assert all(link.startswith("https://") for link in table["link"])
print(len(records), "rows")
