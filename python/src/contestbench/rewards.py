"""Reward functions in the forms that TRL and verl call.

Unless they are given a judge, they use the service at CONTESTBENCH_URL. Without that, they start one on first use,
with the release in CONTESTBENCH_RELEASE if that is set.

A reward is 1 for a program that passes every test and 0 otherwise. With `partial_credit` it is the share that pass.
"""

import functools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from contestbench.judge import Judge
from contestbench.records import JudgeError, Result, Submission
from contestbench.rows import Completion, problem_in_ground_truth, problem_in_row, reply_in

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


def reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Completion] = (),
    *,
    judge: Judge | None = None,
    partial_credit: bool = False,
    **columns: Any,
) -> list[float | None]:
    """For TRL's `reward_funcs`. A fault of the judge gives None, and never 0. So does a row of another task.

    The dataset needs a column with tests, or else `id` or `question_id`, and may have a submission's other fields.
    """
    judge = judge or _default_judge()
    submissions: dict[int, Submission] = {}
    for index, completion in enumerate(completions):
        submission = problem_in_row(columns, index, judge)
        if submission is not None:
            submission["reply"] = reply_in(completion)
            submissions[index] = submission
    rewards: list[float | None] = [None] * len(completions)
    for index, result in zip(submissions, judge.grade(submissions.values(), all_tests=partial_credit), strict=True):
        rewards[index] = _score(result, partial_credit)
    return rewards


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
) -> float | None:
    """For verl's `custom_reward_function`. verl has no word for a fault, so one gets `fault_score` or raises.

    `ground_truth` is a problem's id, or tests in any form that the judge knows. A row that has none gets None.
    `extra_info` may have a submission's other fields.
    """
    submission = problem_in_ground_truth(ground_truth, extra_info)
    if submission is None:
        return None
    submission["reply"] = reply_in(solution_str)
    [result] = (judge or _default_judge()).grade([submission], all_tests=partial_credit)
    score = _score(result, partial_credit)
    if score is None:
        score = fault_score
    if score is None:
        raise JudgeError(f"the program could not be judged: {result.error}")
    return score
