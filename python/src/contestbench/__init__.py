"""Grades model programs with contestbench's judge. All the judging is done by the `contestbench` program."""

from contestbench.judge import Judge, read_release
from contestbench.records import JudgeError, Message, Problem, Result, Submission, Test
from contestbench.rewards import compute_score, reward

__all__ = [
    "Judge",
    "JudgeError",
    "Message",
    "Problem",
    "Result",
    "Submission",
    "Test",
    "compute_score",
    "read_release",
    "reward",
]
