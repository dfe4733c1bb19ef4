"""Reward functions in the forms that TRL and verl call.

Unless they are given a judge, they use the service at CONTESTBENCH_URL. Without that, they start one on first use,
with the release in CONTESTBENCH_RELEASE if that is set.

A reward is 1 for a program that passes every test and 0 otherwise. With `partial_credit` it is the share that pass.
"""

import functools
import json
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from contestbench.judge import Judge
from contestbench.records import JudgeError, Result, Submission, Test

COLUMNS = ("id", "tests", "function_name", "checker", "language")

_starting = threading.Lock()


@functools.cache
def _judge_at(url: str | None, release: str | None) -> Judge:
    return Judge(url=url) if url else Judge(release or None)


def _default_judge() -> Judge:
    with _starting:
        return _judge_at(os.environ.get("CONTESTBENCH_URL"), os.environ.get("CONTESTBENCH_RELEASE"))


def _score(result: Result, partial_credit: bool) -> float | None:
    if result.passed is None or result.total is None:
        return None
    return result.passed / result.total if partial_credit else float(result.is_accepted)


def _reply_in(completion: str | Sequence[Mapping[str, Any]]) -> str:
    """A completion is a text, or the messages of a conversation, of which the model's last one counts."""
    if isinstance(completion, str):
        return completion
    own = [message.get("content") for message in completion if message.get("role") == "assistant"]
    return (own[-1] or "") if own else ""


def reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[str | Sequence[Mapping[str, Any]]] = (),
    *,
    judge: Judge | None = None,
    partial_credit: bool = False,
    **columns: Any,
) -> list[float | None]:
    """For TRL's `reward_funcs`. A fault of the judge gives None, and never 0.

    The dataset needs a column `tests` or else `id`, and may have `language`, `function_name` and `checker`.
    """
    submissions = []
    for index, completion in enumerate(completions):
        row = {name: columns[name][index] for name in COLUMNS if name in columns}
        submission = Submission(reply=_reply_in(completion), language=row.get("language") or "python")
        if row.get("tests"):
            submission["tests"] = list(row["tests"])
            if row.get("function_name"):
                submission["function_name"] = row["function_name"]
            if row.get("checker"):
                submission["checker"] = dict(row["checker"])
        elif row.get("id") is not None:
            submission["id"] = str(row["id"])
        else:
            raise ValueError("the dataset needs a column `id` with a problem of the release, or a column `tests`")
        submissions.append(submission)
    results = (judge or _default_judge()).grade(submissions, all_tests=partial_credit)
    return [_score(result, partial_credit) for result in results]


def _problem_in(ground_truth: Any) -> Submission:
    if isinstance(ground_truth, str) and ground_truth.lstrip().startswith(("{", "[")):
        ground_truth = json.loads(ground_truth)
    if isinstance(ground_truth, (str, int)):
        return Submission(id=str(ground_truth))
    if not isinstance(ground_truth, Mapping):
        return Submission(tests=list(ground_truth))
    pairs = zip(ground_truth["inputs"], ground_truth["outputs"], strict=True)
    submission = Submission(tests=[Test(input=given, output=wanted) for given, wanted in pairs])
    if ground_truth.get("fn_name"):
        submission["function_name"] = ground_truth["fn_name"]
    if ground_truth.get("checker"):
        submission["checker"] = dict(ground_truth["checker"])
    return submission


def compute_score(
    data_source: Any,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    judge: Judge | None = None,
    partial_credit: bool = False,
    fault_score: float | None = None,
    **_: Any,
) -> float:
    """For verl's `custom_reward_function`. verl has no word for a fault, so one gets `fault_score` or raises.

    `ground_truth` is a problem's id, a list of tests, or verl's own `inputs`, `outputs` and `fn_name` with
    perhaps a `checker`. It may be in JSON. `extra_info` may have a `language`.
    """
    submission = _problem_in(ground_truth)
    submission["reply"] = solution_str
    submission["language"] = (extra_info or {}).get("language") or "python"
    [result] = (judge or _default_judge()).grade([submission], all_tests=partial_credit)
    score = _score(result, partial_credit)
    if score is None:
        score = fault_score
    if score is None:
        raise JudgeError(f"the program could not be judged: {result.error}")
    return score
